#include "squall/sim/experiments/explain/explain.hpp"

#include <fmt/format.h>

#include "squall/reports/result/flaws.hpp"
#include "squall/sim/experiments/explain/variant_runner.hpp"

namespace squall::sim {
namespace {

Explanation explain_cell(VariantRunner& runner) {
  const reports::Metric& metric = runner.metric();
  const Trial as_written = runner.run({runner.as_written()}, runner.own_seeds(), 0.02)[0];
  Explanation explanation{as_written.cell, metric, as_written.value(),
                          find_causes(runner, as_written)};
  if (metric.is_visibly_better(explanation.diagnosis.floor, explanation.value) ||
      !flaws_of(as_written.cell).empty())
    explanation.prescription = find_remedies(runner, as_written);
  if (const auto hidden = metric.blind_spot())
    explanation.hidden = hidden->of(as_written.cell, runner.as_written().deadlines);
  return explanation;
}

/// A share that is full, or that no transport could fill, leaves the delay to explain. Gives that
/// figure, and why.
std::optional<std::pair<reports::Metric, std::string>> sequel_to(const Explanation& share) {
  const reports::Metric& metric = share.metric;
  if (metric.is_hardly_met(share.diagnosis.floor))
    return std::pair(reports::Metric::latency(metric.owner),
                     "The path is too long for any transport to raise the " + metric.name() + ".");
  if (!metric.is_share_in_time() || share.value < 0.999 ||
      metric.is_visibly_better(share.diagnosis.floor, share.value))
    return std::nullopt;
  const bool has_replies =
      reports::Part::owning(share.cell, metric.owner).traffic().round_trip.total > 0;
  return std::pair(reports::Metric::named(metric.owner +
                                          (has_replies ? "round_trip_ms.mean" : "latency_ms.mean"))
                       .value_or(metric),
                   "Already " + metric.clause(share.value) + ".");
}

/// What most needs explaining: how programs break, an expectation that fails, or what programs
/// tell.
std::string figure_in_need(const reports::Cell& cell, const CellPlan& plan) {
  const Scenario& scenario = plan.scenario();
  if (cell.tally.programs && !cell.tally.violations.empty()) return "broken.share";
  for (const reports::Expectation& expectation : plan.expectations) {
    const auto metric = reports::Metric::named(expectation.metric);
    const auto value = metric ? metric->of(cell, scenario.deadlines) : std::nullopt;
    const auto goal = metric && metric->more_is_better ? expectation.min : expectation.max;
    if (metric && value && goal && metric->merit(value) < metric->merit(goal))
      return expectation.metric;
  }
  if (!cell.tally.programs) return "";
  if (cell.tally.all.messages.sent > 0)
    return "within." + scenario.deadlines.back().label + ".share";
  for (const auto& [path, value, is_gated] : reports::Part{&cell}.program_figures()) {
    if (is_gated && value && !path.starts_with("wire.")) return path;
  }
  return "wire.down.silences.longest_ms";
}

}  // namespace

std::vector<Explanation> explain(const Study& study, const Overrides& overrides,
                                 const Batch& batch) {
  const double experiments = study.first().has_programs() ? 20 : 100;
  if (experiments * total_work(study.cells) > max_work) {
    throw BadInput(fmt::format(
        "runs: explaining takes up to {:.0f} times the scenario's work, which passes the limit; "
        "shorten it, or pick cells with --transport and --set",
        experiments));
  }
  std::vector<Explanation> explanations;
  double cells_done = 0;
  for (const CellPlan& plan : study.cells) {
    Batch own = batch;
    if (batch.progress) {
      own.progress = [&](double share) {
        batch.progress((cells_done + std::min(share, 1.0)) /
                       static_cast<double>(study.cells.size()));
      };
    }
    VariantRunner runner(study, plan, overrides, own);
    if (plan.scenario().rank_by.empty() &&
        (plan.protocol().programs || !plan.expectations.empty())) {
      const Trial first = runner.run({runner.as_written()}, runner.own_seeds(), 0.02)[0];
      runner.turn_to(
          reports::Metric::named(figure_in_need(first.cell, plan)).value_or(runner.metric()));
    }
    if (const auto sequel = sequel_to(explanations.emplace_back(explain_cell(runner)))) {
      runner.turn_to(sequel->first);
      explanations.emplace_back(explain_cell(runner)).follows = sequel->second;
    }
    ++cells_done;
  }
  return explanations;
}

}  // namespace squall::sim
