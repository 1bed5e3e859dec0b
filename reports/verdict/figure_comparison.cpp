#include "squall/reports/verdict/figure_comparison.hpp"

#include <cmath>

namespace squall::reports {
namespace {

/// Whether the figure of all runs is a mean of each run's, so that more runs always sharpen it.
bool is_mean(const Metric& metric) {
  return metric.unit == Metric::Unit::share || metric.path.ends_with("per_minute") ||
         metric.path.ends_with("per_second") || metric.path.ends_with(".mean");
}

/// The runs that would meet what these may have missed, if that could part two that look level.
std::optional<std::uint64_t> runs_for_the_unseen(const Cell* cell) {
  const Metric share{"", Metric::Unit::share, true};
  const auto& sampling = cell->sampling;
  return sampling && std::ranges::max(sampling->unseen) > share.tolerance(1) ? sampling->runs_needed
                                                                             : std::nullopt;
}

}  // namespace

FigureComparison::FigureComparison(Metric metric, const Cells& cells, const auto& series_of)
    : metric_(std::move(metric)) {
  for (const Cell* cell : cells) series_[cell] = series_of(*cell);
}

FigureComparison FigureComparison::within(const Cells& cells, const Result& result,
                                          std::size_t deadline) {
  const std::string& label = result.deadlines.at(deadline).label;
  FigureComparison made({"within." + label + ".share", Metric::Unit::share, true}, cells,
                        [&](const Cell& cell) { return Series::within({&cell}, deadline); });
  made.deadline_ = label;
  return made;
}

FigureComparison FigureComparison::ranked(const Cells& cells, const Result& result,
                                          const Metric& metric) {
  return {metric, cells, [&](const Cell& cell) { return metric.series(cell, result.deadlines); }};
}

FigureComparison FigureComparison::pooled(const Cells& cells, const Result& result,
                                          const Metric& metric) {
  return {metric, cells,
          [&](const Cell& cell) { return Series{metric.of(cell, result.deadlines)}; }};
}

FigureComparison FigureComparison::latency(const Cells& cells, const std::string& owner,
                                           std::size_t which) {
  return {Metric::latency(owner, which), cells,
          [&](const Cell& cell) { return Series::latency_ms(Part::owning(cell, owner), which); }};
}

Cells FigureComparison::best_first(Cells cells) const {
  std::ranges::stable_sort(cells, std::greater{},
                           [&](const Cell* cell) { return metric_.merit(of(cell)); });
  return cells;
}

std::optional<Gap> FigureComparison::gap(const Cell* a, const Cell* b) const {
  if (!of(a) || !of(b)) return std::nullopt;
  const Series& own = series_.at(a);
  const std::uint64_t runs = std::min(a->tally.runs, b->tally.runs);
  if (runs <= Run::most_kept || own.by_seed.empty() || !is_mean(metric_))
    return gap_between(own, series_.at(b));
  // The runs that are kept show the noise, and all of them narrow it.
  Gap kept = gap_between(own.of_kept_runs(), series_.at(b).of_kept_runs());
  kept.by_run = kept.overall;
  if (kept.margin) *kept.margin *= std::sqrt(ratio(Run::most_kept, runs));
  return kept;
}

bool FigureComparison::is_clear(const Cell* a, const Cell* b) const {
  if (!metric_.is_visibly_better(of(a), of(b)) || b->tally.runs < 2) return false;
  const auto between = gap(a, b);
  return !between || (between->margin && between->exceeds(0, 1));
}

bool FigureComparison::is_level(const Cell* a, const Cell* b) const {
  const auto between = gap(a, b);
  if (!between) return !of(a) && !of(b);
  return between->margin && !runs_for_the_unseen(a) &&
         std::max(std::abs(between->overall), std::abs(between->by_run)) + *between->margin <=
             tolerance(a, b);
}

double FigureComparison::tolerance(const Cell* a, const Cell* b) const {
  return metric_.tolerance(std::max(of(a).value_or(0), of(b).value_or(0)));
}

FigureComparison::Forecast FigureComparison::forecast(const Cell* a, const Cell* b) const {
  // In standard errors: room for the next runs to be unluckier than these, nine times in ten.
  constexpr double headroom = 1.28;
  constexpr std::uint64_t first_try = 10;
  constexpr std::uint64_t most_advised = 10'000;
  if (const auto runs = runs_for_the_unseen(a)) return {runs};
  const auto between = gap(a, b);
  const std::uint64_t made = b->tally.runs;
  if (!between || !between->margin)
    return {made < first_try ? std::optional(first_try) : std::nullopt};
  const double error = *between->margin / student_t(static_cast<double>(made - 1));
  const double deviation = error * std::sqrt(static_cast<double>(made));
  const double size = std::abs(between->overall);
  // The interval must shrink until it leaves out 0 or the tolerance, and the truth may be nearer
  // to that than these runs show.
  const double seen = std::max(size, tolerance(a, b) - size);
  const double room = std::max(seen - error, seen / 2);
  const bool is_lead = 2 * size >= tolerance(a, b);
  const std::uint64_t most = is_mean(metric_) ? most_advised : Run::most_kept;
  for (std::uint64_t runs = first_try, step = first_try; runs <= most; runs += step) {
    const auto count = static_cast<double>(runs);
    if (runs >= made + made / 2 + 1 &&
        (student_t(count - 1) + headroom) * deviation <= room * std::sqrt(count))
      return {runs, is_lead};
    if (runs == 20 * step) step *= 5;
  }
  return {std::nullopt, is_lead};
}

}  // namespace squall::reports
