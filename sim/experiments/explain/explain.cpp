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

}  // namespace

std::vector<Explanation> explain(const Study& study, const Overrides& overrides,
                                 const Batch& batch) {
  constexpr double experiments = 100;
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
    const reports::Metric metric = runner.metric();
    if (metric.is_hardly_met(explanations.emplace_back(explain_cell(runner)).diagnosis.floor)) {
      runner.turn_to(reports::Metric::latency(metric.owner));
      explanations.emplace_back(explain_cell(runner)).missed_share = metric.path;
    }
    ++cells_done;
  }
  return explanations;
}

}  // namespace squall::sim
