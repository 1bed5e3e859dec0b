#include "squall/reports/result/interval.hpp"
#include "squall/reports/result/wording.hpp"

#include <fmt/format.h>

#include <cmath>

namespace squall::reports {
namespace {

/// Wilson's interval, for as many coin tosses as would give this margin. Near 0 or 1 a few bad runs
/// make the spread, and having met fewer than usual shrinks the margin just when it must be wide.
Interval as_of_tosses(double share, double margin) {
  if (share <= 0 || share >= 1) return {share, share};
  const double pull = margin * margin / (share * (1 - share));
  const double middle = (share + pull / 2) / (1 + pull);
  const double half = std::sqrt(margin * margin + pull * pull / 4) / (1 + pull);
  return {middle - half, middle + half};
}

/// Shares of a part's messages that could fare otherwise than any run has shown.
struct Unseen {
  double rare = 0;     ///< By the rare conditions that the scenario has.
  double unknown = 0;  ///< By anything at all.
};

Unseen unseen_in(const Part& part, const Sampling& sampling) {
  const Cell& cell = *part.cell;
  double clients = 0;
  double rare = 0;
  for (std::size_t i = 0; i < cell.tally.groups.size(); ++i) {
    const auto& link = cell.tally.groups[i].link;
    if (!link || (part.is_of_group() && part.index != i)) continue;
    clients += static_cast<double>(link->clients);
    rare += static_cast<double>(link->clients) * sampling.unseen.at(i);
  }
  if (clients == 0) return {};
  const double trials = std::min(
      static_cast<double>(part.traffic().messages.sent),
      clients * static_cast<double>(cell.duration_ns) / static_cast<double>(sampling.grain_ns));
  // What has not happened in n trials has a chance under 3 / n, at 95%.
  return {rare / clients, 3 / std::max(trials, 1.0)};
}

Interval around(double share, double margin, const std::optional<Unseen>& unseen) {
  double below = margin;
  double above = margin;
  if (unseen) {
    const Interval skewed = as_of_tosses(share, margin);
    below = std::max(below, share - skewed.low) + unseen->rare * share + unseen->unknown;
    above = std::max(above, skewed.high - share) + unseen->rare * (1 - share) + unseen->unknown;
  }
  return {std::max(share - below, 0.0), std::min(share + above, 1.0)};
}

std::string spelt(std::uint64_t part, std::uint64_t whole,
                  const std::optional<Interval>& interval) {
  if (whole == 0) return "-";
  const double share = ratio(part, whole);
  if (!interval) return percent(share);
  // In the tenths of a point that are printed.
  const double shown = share < 1 ? std::min(std::round(1000 * share), 999.0) : 1000;
  const double below = std::min(std::round(1000 * (share - interval->low)), shown);
  const double above = std::min(std::round(1000 * (interval->high - share)), 1000 - shown);
  const double wider = std::max(below, above);
  if (std::abs(below - above) <= std::max(1.0, wider / 4) && wider <= std::min(shown, 1000 - shown))
    return fmt::format("{} ±{:.1f}", percent(share), wider / 10);
  return percent(share) + (above > 0 ? fmt::format(" +{:.1f}", above / 10) : "") +
         (below > 0 ? fmt::format(" -{:.1f}", below / 10) : "");
}

}  // namespace

std::optional<Interval> interval_of(const Part& part, const Within& within) {
  const auto millionths = within.millionths.margin();
  if (!millionths) return std::nullopt;
  const auto& sampling = part.cell->sampling;
  return around(ratio(within.count, part.traffic().messages.sent), *millionths / 1e6,
                sampling ? std::optional(unseen_in(part, *sampling)) : std::nullopt);
}

std::optional<Interval> survival_interval_of(const Part& part) {
  const Cell& cell = *part.cell;
  const Sessions sessions = part.sessions();
  if (!cell.sampling || cell.tally.runs < 2 || sessions.opened == 0) return std::nullopt;
  const double share = ratio(sessions.survived, sessions.opened);
  const auto runs = static_cast<double>(cell.tally.runs);
  // Sessions may end together, as in a server's stall, which only the runs of the whole show.
  const double together = Series::survival(cell).moments.variance / runs;
  const double apart = share * (1 - share) / static_cast<double>(sessions.opened);
  const double variance = std::max(apart, std::min(together, share * (1 - share) / (runs - 1)));
  return around(share, student_t(runs - 1) * std::sqrt(variance),
                Unseen{unseen_in(part, *cell.sampling).rare, ratio(3, sessions.opened)});
}

std::string share_with_interval(const Part& part, const Within& within) {
  return spelt(within.count, part.traffic().messages.sent, interval_of(part, within));
}

std::string survival_with_interval(const Part& part) {
  return spelt(part.sessions().survived, part.sessions().opened, survival_interval_of(part));
}

std::string tell_of_too_few_runs(const Result& result) {
  std::uint64_t needed = 0;
  std::string rarest;
  for (const Cell& cell : result.cells) {
    if (!cell.sampling || cell.sampling->runs_needed.value_or(0) <= needed) continue;
    needed = cell.sampling->runs_needed.value_or(0);
    rarest = cell.sampling->rarest.value_or("");
  }
  if (needed == 0) return "";
  const std::uint64_t runs = result.cells[0].tally.runs;
  return fmt::format(
      " {} too few to be sure of meeting {}, so the truth may differ: use --runs {} or more.",
      runs == 1 ? "One run is" : fmt::format("{} runs are", runs), rarest, needed);
}

}  // namespace squall::reports
