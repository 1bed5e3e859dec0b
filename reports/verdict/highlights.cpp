#include "squall/reports/verdict/highlights.hpp"

#include <fmt/format.h>

#include "squall/reports/result/finding_titles.hpp"
#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

/// From one value of a swept key to another, with all else the same.
struct Swing {
  const Cell* from = nullptr;
  const Cell* to = nullptr;
  Metric metric{};
  std::optional<double> before{};
  std::optional<double> after{};
  double size = 0;
};

/// In points of a share, or else as a part of the larger.
double distance(const Metric& metric, std::optional<double> a, std::optional<double> b) {
  if (!a || !b || (!metric.is_visibly_better(a, b) && !metric.is_visibly_better(b, a))) return 0;
  return std::abs(*a - *b) /
         (metric.unit == Metric::Unit::share ? 1 : std::max(std::abs(*a), std::abs(*b)));
}

Swing widest_swing(const Result& result, const std::string& transport, std::size_t key,
                   const std::vector<Metric>& metrics) {
  Cells line;
  for (const Cell& cell : result.cells) {
    std::vector<Setting> others = result.cells.back().sweep;
    others[key] = cell.sweep[key];
    if (cell.transport == transport && cell.sweep == others) line.push_back(&cell);
  }
  Swing widest;
  for (const Metric& metric : metrics) {
    std::vector<std::pair<double, const Cell*>> values;
    for (const Cell* cell : line) {
      if (const auto value = metric.of(*cell, result.deadlines)) values.emplace_back(*value, cell);
    }
    if (values.empty()) continue;
    auto [first, second] = std::ranges::minmax(values, {}, &std::pair<double, const Cell*>::first);
    if (first.second > second.second) std::swap(first, second);
    if (const double size = distance(metric, first.first, second.first); size > widest.size)
      widest = {first.second, second.second, metric, first.first, second.first, size};
  }
  return widest;
}

/// What holds the leader back too does not explain the gap.
const Finding* weightiest_finding(const Cell& cell, const Cell& leader) {
  const Finding* chosen = nullptr;
  for (const Finding& each : cell.findings) {
    if (std::ranges::count(leader.findings, each.id, &Finding::id) == 0 &&
        (chosen == nullptr || rank_of_finding(each.id) < rank_of_finding(chosen->id)))
      chosen = &each;
  }
  return chosen;
}

}  // namespace

std::vector<Metric> deciding_figures(const Result& result) {
  if (const auto ranked = Metric::named(result.rank_by)) return {*ranked};
  std::vector<std::string> paths;
  for (const Deadline& deadline : result.deadlines) {
    if (result.shows_messages()) paths.push_back("within." + deadline.label + ".share");
  }
  if (!result.shows_messages()) {
    for (const ProgramFigure& each : Part{result.cells.data()}.program_figures()) {
      if (each.is_gated && each.path.ends_with(".mean")) paths.push_back(each.path);
    }
    paths.emplace_back("wire.down.silences.longest_ms");
  }
  std::vector<Metric> metrics;
  for (const std::string& path : paths) {
    if (const auto metric = Metric::named(path)) metrics.push_back(*metric);
  }
  return metrics;
}

std::string tell_sweep(const Result& result, const std::string& transport) {
  std::string text;
  const std::vector<Setting>& keys = result.cells.back().sweep;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const auto varies = [&](const Cell& cell) { return cell.sweep[key] != keys[key]; };
    if (std::ranges::none_of(result.cells, varies)) continue;
    Swing swing;
    for (const std::vector<Metric>& metrics :
         {deciding_figures(result), std::vector{Metric::latency("")}}) {
      if (swing.from == nullptr) swing = widest_swing(result, transport, key, metrics);
      for (const Cell& cell : result.cells) {
        if (swing.from == nullptr && cell.sweep == keys)
          swing = widest_swing(result, cell.transport, key, metrics);
      }
    }
    text += swing.from == nullptr
                ? fmt::format(" {} makes no visible difference.", keys[key].key)
                : fmt::format(" Changing {} from {} to {} takes the {} from {} to {} on {}.",
                              keys[key].key, swing.from->sweep[key].brief(),
                              swing.to->sweep[key].brief(), swing.metric.name(),
                              swing.metric.in_words(swing.before),
                              swing.metric.in_words(swing.after), swing.from->transport);
  }
  return text;
}

std::string tell_last_place(const Contest& contest, const Result& result) {
  constexpr double far_behind = 0.05;
  if (!contest.lead.by) return "";
  const Metric& metric = contest.lead.by->metric();
  const Cell* last = contest.lead.ahead;
  std::optional<double> worst = contest.lead.by->of(last);
  for (const Cell& cell : result.cells) {
    if (cell.sweep != last->sweep || !flaws_of(cell).empty() || !cell.untested.empty()) continue;
    if (const auto value = metric.of(cell, result.deadlines);
        value && metric.merit(value) < metric.merit(worst)) {
      last = &cell;
      worst = value;
    }
  }
  const Finding* const cause = weightiest_finding(*last, *contest.lead.ahead);
  if (distance(metric, worst, contest.lead.by->of(contest.lead.ahead)) < far_behind ||
      (last == contest.lead.behind && cause == nullptr))
    return "";
  const Metric tail = Metric::latency("");
  const std::string reason = cause == nullptr ? "" : title_of_finding(cause->id);
  const std::string with_tail = fmt::format(", and its {} is {}", tail.name(),
                                            tail.in_words(tail.of(*last, result.deadlines)));
  return fmt::format(" {} comes last: {}{}{}.", last->transport, metric.clause(worst),
                     metric.is_share_in_time() ? with_tail : "",
                     reason.empty() ? "" : ", as " + reason);
}

std::string tell_largest_change(const Result& result, const Result& baseline,
                                std::span<const std::pair<const Cell*, const Cell*>> cells) {
  Swing largest;
  for (const auto& [before, now] : cells) {
    for (const Metric& metric : deciding_figures(result)) {
      const auto was = metric.of(*before, baseline.deadlines);
      const auto is = metric.of(*now, result.deadlines);
      if (const double size = distance(metric, was, is); size > largest.size)
        largest = {before, now, metric, was, is, size};
    }
  }
  if (largest.to == nullptr) return "";
  return fmt::format("With {}{}, the {} has gone from {} to {}. ", largest.to->transport,
                     at_point(*largest.to), largest.metric.name(),
                     largest.metric.in_words(largest.before),
                     largest.metric.in_words(largest.after));
}

std::vector<Highlight> highlights_of(const Result& result) {
  std::vector<std::pair<double, const Cell*>> by_harm;
  for (const Cell& cell : result.cells) {
    const Metric metric = deciding_figures(result).back();
    if (!cell.findings.empty())
      by_harm.emplace_back(
          cell.failed() ? -HUGE_VAL : metric.merit(metric.of(cell, result.deadlines)), &cell);
  }
  std::ranges::stable_sort(by_harm, {}, &std::pair<double, const Cell*>::first);
  std::vector<Highlight> highlights;
  for (const auto& [merit, cell] : by_harm) {
    for (const Finding& finding : cell->findings) {
      const auto known = std::ranges::find(highlights, finding.id,
                                           [](const Highlight& each) { return each.finding->id; });
      if (known == highlights.end()) {
        highlights.push_back({cell, &finding});
      } else {
        ++known->others;
      }
    }
  }
  std::ranges::stable_sort(highlights, {}, [](const Highlight& each) {
    return std::pair(!each.cell->failed(), rank_of_finding(each.finding->id));
  });
  return highlights;
}

}  // namespace squall::reports
