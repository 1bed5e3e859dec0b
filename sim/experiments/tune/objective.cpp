#include "squall/sim/experiments/tune/objective.hpp"

#include <cmath>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"
#include "squall/sim/experiments/tune/harm.hpp"

namespace squall::sim {
namespace {

std::optional<double> worst_figure(const std::optional<reports::Metric>& metric,
                                   std::span<const reports::Cell> cells,
                                   const std::vector<reports::Deadline>& deadlines) {
  if (!metric) return std::nullopt;
  std::vector<std::optional<double>> values;
  values.reserve(cells.size());
  for (const reports::Cell& cell : cells) values.push_back(metric->of(cell, deadlines));
  return std::ranges::min(values, {},
                          [&](std::optional<double> each) { return metric->merit(each); });
}

std::optional<double> worst_expected(const reports::Metric& metric,
                                     std::span<const reports::Cell> cells) {
  std::optional<double> worst;
  for (const reports::Cell& cell : cells) {
    for (const reports::Expectation& each : cell.expectations) {
      const auto own = reports::Metric::named(each.metric);
      if (!own || own->path != metric.path) continue;
      if (!each.value) return std::nullopt;
      if (!worst || metric.merit(each.value) < metric.merit(worst)) worst = each.value;
    }
  }
  return worst;
}

double missed_fraction(const reports::Expectation& expectation) {
  if (!expectation.value) return 1;
  const double value = *expectation.value;
  if (expectation.admits(value)) return 0;
  const double bound =
      std::clamp(value, expectation.min.value_or(-HUGE_VAL), expectation.max.value_or(HUGE_VAL));
  return std::abs(value - bound) / std::max(std::abs(value), std::abs(bound));
}

/// A small lead must also be more than luck, or bandwidth would be spent on noise.
bool is_as_good(const reports::Metric& metric, const Candidate& own, const Candidate& best) {
  if (!own.figure || !best.figure) return own.figure.has_value();
  const double small = metric.more_is_better ? 0.01 : 0.1;
  return !metric.is_visibly_better(best.figure, own.figure) ||
         (std::abs(*own.figure - *best.figure) <= small * *best.figure &&
          !metric.is_clearly_better(best.series, own.series));
}

}  // namespace

Objective::Objective(const Study& study)
    : has_goal(std::ranges::any_of(
          study.cells, [](const CellPlan& cell) { return !cell.expectations.empty(); })),
      metric(reports::Metric::named(ranking_of(study.first()))),
      deadlines(study.first().deadlines) {
  for (const CellPlan& cell : study.cells) {
    for (const reports::Expectation& each : cell.expectations) {
      // A front of bandwidth against bandwidth would say nothing.
      if (!metric && !goal_metric && !each.metric.starts_with("wire."))
        goal_metric = reports::Metric::named(each.metric);
    }
  }
}

void Objective::score(Candidate& candidate, std::span<const reports::Cell> cells,
                      std::span<const reports::Cell> written) const {
  candidate.figure = worst_figure(metric, cells, deadlines);
  candidate.hidden = worst_figure(metric ? metric->blind_spot() : std::nullopt, cells, deadlines);
  for (const reports::Cell& cell : cells) {
    if (!has_goal && metric &&
        (cells.size() == 1 || metric->of(cell, deadlines) == candidate.figure))
      candidate.series = reports::Series::ranked(cell, candidate.figure);
  }
  if (goal_metric) candidate.goal_figure = worst_expected(*goal_metric, cells);
  candidate.kbit_per_second = candidate.p99_ms = candidate.shortfall = candidate.flawed_share = 0;
  candidate.flaws.clear();
  for (const reports::Cell& cell : cells) {
    const reports::Histogram& latency = cell.tally.all.latency;
    candidate.kbit_per_second += cell.kbit_per_second() / static_cast<double>(cells.size());
    candidate.p99_ms =
        std::max(candidate.p99_ms, latency.total == 0 ? HUGE_VAL : latency.quantile(0.99));
    const std::vector<reports::Flaw> flaws = flaws_of(cell);
    for (const reports::Flaw& flaw : flaws)
      candidate.flawed_share += reports::ratio(flaw.count, flaw.of);
    if (candidate.flaws.empty() && !flaws.empty())
      candidate.flaws = tell_flaws(flaws) + at_point(cell);
    if (!cell.untested.empty()) {
      candidate.is_untested = true;
      if (candidate.flaws.empty()) candidate.flaws = "is untested: " + tell_untested(cell);
    }
    for (const reports::Expectation& each : cell.expectations)
      candidate.shortfall += missed_fraction(each);
  }
  candidate.harm.clear();
  for (std::size_t i = 0; i < written.size() && candidate.harm.empty(); ++i) {
    candidate.harm = harm_in(cells[i], written[i], has_goal ? std::nullopt : metric, deadlines);
    if (!candidate.harm.empty()) candidate.harm += at_point(cells[i]);
  }
}

std::vector<double> Objective::figures_in(const reports::Cell& cell) const {
  if (!has_goal && metric) return {metric->of(cell, deadlines).value_or(0)};
  std::vector<double> figures;
  figures.reserve(cell.expectations.size());
  for (const reports::Expectation& each : cell.expectations) {
    const double size = std::abs(each.min.value_or(each.max.value_or(0)));
    figures.push_back(each.value.value_or(0) / (size == 0 ? 1 : size));
  }
  return figures;
}

/// The best may not win at the cost of what the figure hides.
void Objective::judge_together(std::vector<Candidate>& candidates) const {
  if (has_goal || !metric) return;
  const auto best_of = [&](const reports::Metric& by, std::optional<double> Candidate::* figure) {
    const Candidate none;
    const Candidate* best = &none;
    for (const Candidate& each : candidates) {
      if (each.meets_goal() && by.merit(each.*figure) > by.merit(best->*figure)) best = &each;
    }
    return *best;
  };
  for (Candidate& each : candidates) each.shortfall = 0;
  if (const auto hidden = metric->blind_spot()) {
    const auto best = best_of(*hidden, &Candidate::hidden).hidden;
    for (Candidate& each : candidates)
      each.shortfall = hidden->is_much_worse(each.hidden, best) ? 1 : 0;
  }
  const Candidate best = best_of(*metric, &Candidate::figure);
  for (Candidate& each : candidates) each.shortfall += is_as_good(*metric, each, best) ? 0 : 1;
}

std::vector<Candidate> Objective::front_of(std::vector<Candidate> candidates, bool by_goal) const {
  constexpr double worthwhile = 0.98;
  const auto is_better = [&](const Candidate& a, const Candidate& b) {
    if (by_goal && goal_metric) return goal_metric->is_visibly_better(a.goal_figure, b.goal_figure);
    return metric ? metric->is_visibly_better(a.figure, b.figure)
                  : a.p99_ms < worthwhile * b.p99_ms;
  };
  std::ranges::stable_sort(candidates, {}, &Candidate::kbit_per_second);
  std::vector<Candidate> front;
  bool is_goal_met = false;
  for (const Candidate& each : candidates) {
    if (!each.is_sound()) continue;
    // A p99 leaves out what never arrived, so by that alone the winner could be passed over.
    const bool is_winner = !is_goal_met && each.meets_goal();
    if (is_winner || std::ranges::all_of(
                         front, [&](const Candidate& cheaper) { return is_better(each, cheaper); }))
      front.push_back(each);
    is_goal_met = is_goal_met || is_winner;
  }
  return front;
}

}  // namespace squall::sim
