#include "squall/sim/experiments/explain/explain.hpp"

#include <fmt/format.h>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/experiments/explain/overload.hpp"
#include "squall/sim/experiments/explain/search.hpp"
#include "squall/sim/experiments/explain/suspects.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"

namespace squall::sim {
namespace {

/// It is in `explanations` from when its figure is known.
void explain_figure(VariantRunner& runner, Explanation start,
                    std::vector<Explanation>& explanations) {
  const reports::Metric& metric = runner.metric();
  const Scenario& scenario = runner.as_written();
  Trial as_written = runner.run_as_written(runner.full_size());
  analyse(as_written.plan, as_written.cell);
  Explanation& explanation = explanations.emplace_back(std::move(start));
  explanation.cell = as_written.cell;
  explanation.metric = metric;
  explanation.value = as_written.value();
  if (const auto hidden = metric.blind_spot())
    explanation.hidden = hidden->of(as_written.cell, scenario.deadlines);

  const Scenario perfect = on_perfect_link(scenario);
  const Variant ideal{"floor", scenario.has_programs() ? perfect : with_bare_datagrams(perfect)};
  const std::optional<double> floor = runner.run({ideal}, runner.full_size(), 0.04)[0].value();
  const bool has_room = metric.is_visibly_better(floor, explanation.value);
  if (has_room || as_written.flawed() > 0) {
    const Search search(runner, std::move(as_written), floor);
    explanation.diagnosis = has_room ? find_causes(search) : Diagnosis{floor};
    explanation.stage = Explanation::Stage::causes;
    explanation.prescription = find_remedies(search, explanation.likeliest);
  }
  explanation.diagnosis.floor = floor;
  explanation.stage = Explanation::Stage::finished;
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

void explain_cell(VariantRunner& runner, const CellPlan& plan, const reports::Cell& as_written,
                  const std::string& shortened, std::vector<Explanation>& explanations) {
  if (plan.scenario().rank_by.empty())
    runner.turn_to(
        reports::Metric::named(figure_in_need(as_written, plan)).value_or(runner.metric()));
  explain_figure(runner, {.cell = {}, .metric = {}, .shortened = shortened}, explanations);
  if (const auto sequel = sequel_to(explanations.back())) {
    runner.turn_to(sequel->first);
    explain_figure(runner,
                   {.cell = {}, .metric = {}, .follows = sequel->second, .shortened = shortened},
                   explanations);
  }
}

/// A batch that tells of its progress as that between two shares of the whole.
Batch part_of(const Batch& batch, double begin, double end) {
  Batch part = batch;
  if (batch.progress)
    part.progress = [&, begin, end](double share) {
      batch.progress(begin + share * (end - begin));
    };
  return part;
}

reports::Result run_and_remember(const Study& study, Batch batch, RunMemory& memory) {
  batch.run = [&, run = batch.run](const Scenario& scenario, const Protocol& protocol,
                                   std::uint64_t seed, const Hooks& hooks) {
    const auto make = [&] { return run(scenario, protocol, seed, hooks); };
    // Programs are run twice here and once in a variant, so their tallies do not compare.
    if (protocol.programs) return make();
    const auto cell = std::ranges::find_if(
        study.cells, [&](const CellPlan& each) { return &each.protocol() == &protocol; });
    return memory.recall(
        VariantRunner::name_of_cell(static_cast<std::size_t>(cell - study.cells.begin())), seed,
        make);
  };
  return run_study(study, batch);
}

}  // namespace

ExplainedStudy explain(const Study& written, const Overrides& overrides, const Batch& batch) {
  Study study = written;
  std::vector<std::string> shortened;
  shortened.reserve(study.cells.size());
  for (CellPlan& plan : study.cells)
    shortened.push_back(shorten_if_overloaded(plan, written, overrides));
  constexpr double experiments = 20;
  if (experiments * total_work(study.cells) > max_work) {
    throw BadInput(fmt::format(
        "runs: explaining takes about {:.0f} times the scenario's work, which passes the limit; "
        "shorten it, or pick cells with --transport and --set",
        experiments));
  }

  constexpr double as_written = 1.5 / experiments;
  const double for_each_cell = (1 - as_written) / static_cast<double>(study.cells.size());
  RunMemory memory;
  ExplainedStudy explained{run_and_remember(study, part_of(batch, 0, as_written), memory)};
  explained.was_interrupted = explained.result.partial;
  try {
    for (std::size_t cell = 0; cell < study.cells.size() && !explained.was_interrupted; ++cell) {
      const double done = as_written + for_each_cell * static_cast<double>(cell);
      VariantRunner runner(study, cell, overrides, part_of(batch, done, done + for_each_cell),
                           memory);
      explain_cell(runner, study.cells[cell], explained.result.cells[cell], shortened[cell],
                   explained.explanations);
      memory.forget_names_starting(VariantRunner::name_of_cell(cell));
    }
  } catch (const Interrupted&) {
    explained.was_interrupted = true;
  }
  return explained;
}

}  // namespace squall::sim
