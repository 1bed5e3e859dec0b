#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/explain/suspects.hpp"
#include "squall/sim/experiments/explain/variant_runner.hpp"

namespace squall::sim {
namespace {

using reports::Metric;

/// Two or three runs have a wide margin, and yet can agree.
bool gains_in_every_run(const Metric& metric, const Trial& trial, const Trial& as_written) {
  return metric.is_visibly_better(trial.value(), as_written.value()) &&
         std::ranges::all_of(trial.series.by_seed, [&](const auto& run) {
           const auto before = as_written.series.by_seed.find(run.first);
           return before == as_written.series.by_seed.end() ||
                  metric.is_visibly_better(run.second, before->second);
         });
}

bool gains(const Metric& metric, const Trial& trial, const Trial& as_written) {
  return metric.is_clearly_better(trial.series, as_written.series) ||
         gains_in_every_run(metric, trial, as_written);
}

/// A figure of all messages also moves when a flow's own messages leave the count. The flow is a
/// cause only if a fair part of the gain is the other flows'.
bool hinders_the_others(const VariantRunner& runner, std::size_t flow, const Trial& trial,
                        const Trial& as_written) {
  const Metric& metric = runner.metric();
  if (!metric.owner.empty()) return true;
  reports::Cell others = as_written.cell;
  others.tally.all = runner.as_written().blank_tally().all;
  for (std::size_t i = 0; i < others.tally.flows.size(); ++i) {
    if (i != flow) reports::merge(others.tally.all, others.tally.flows[i]);
  }
  const double reached = metric.merit(trial.value());
  const auto beside_it = metric.of(others, runner.as_written().deadlines);
  return metric.is_visibly_better(trial.value(), beside_it) &&
         4 * (reached - metric.merit(beside_it)) >= reached - metric.merit(as_written.value());
}

/// Whether it leaves a tenth or more of what there is to gain, and more than short ticks do.
bool falls_short(const Metric& metric, std::optional<double> value, const Diagnosis& diagnosis,
                 const Trial& as_written) {
  if (!metric.is_visibly_better(diagnosis.floor, value)) return false;
  const double floor = metric.merit(diagnosis.floor);
  const double left = floor - metric.merit(value);
  return 10 * left >= floor - metric.merit(as_written.value()) &&
         (metric.unit != Metric::Unit::milliseconds || left > 2);
}

void judge_transport(VariantRunner& runner, const Trial& as_written, Diagnosis& diagnosis) {
  const Metric& metric = runner.metric();
  const Scenario perfect = on_perfect_link(runner.as_written());
  diagnosis.on_perfect_link = runner.run({perfect}, runner.own_seeds(), 0.03)[0].value();
  if (!falls_short(metric, diagnosis.on_perfect_link, diagnosis, as_written)) return;
  const std::vector<Trial> trials = runner.run(
      {with_short_ticks(perfect).value_or(perfect), with_bare_datagrams(runner.as_written())},
      runner.own_seeds(), 0.05);
  // A shorter tick can also hinder, as when a transport sends on every one.
  diagnosis.is_slow_on_perfect_link = falls_short(metric, trials[0].value(), diagnosis, as_written);
  if (diagnosis.is_slow_on_perfect_link && gains(metric, trials[1], as_written))
    diagnosis.causes.push_back({"transport", "the transport's own settings",
                                "bare datagrams in its place", trials[1].value()});
}

}  // namespace

Diagnosis find_causes(VariantRunner& runner, const Trial& as_written) {
  const Metric& metric = runner.metric();
  const bool has_programs = runner.as_written().has_programs();
  const Scenario perfect = on_perfect_link(runner.as_written());
  const Scenario ideal = has_programs ? perfect : with_bare_datagrams(perfect);
  Diagnosis diagnosis{runner.run({ideal}, runner.own_seeds(), 0.02)[0].value()};
  if (!metric.is_visibly_better(diagnosis.floor, as_written.value())) return diagnosis;

  const std::vector<Suspect> suspects = suspects_in(runner.as_written());
  std::vector<Scenario> variants(suspects.size());
  std::ranges::transform(suspects, variants.begin(), &Suspect::without);
  const std::vector<Trial> trials = runner.run(std::move(variants), runner.own_seeds(), 0.3);
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const auto& [key, name, taken_away, without, flow] = suspects[i];
    // Without the flow that the figure is of, there is no figure.
    if (flow && !trials[i].value()) continue;
    // That a group's own link explains its own figure says nothing.
    if (has_programs && key.starts_with("clients.") &&
        lowercase(metric.owner).starts_with(lowercase("groups" + key.substr(key.find('.')) + ".")))
      continue;
    const Cause cause{key, name, taken_away, trials[i].value()};
    if (flow && !hinders_the_others(runner, *flow, trials[i], as_written)) {
      diagnosis.cleared.push_back(cause);
    } else if (gains(metric, trials[i], as_written)) {
      diagnosis.causes.push_back(cause);
    } else {
      const double now = metric.merit(as_written.value());
      const bool is_large =
          4 * (metric.merit(cause.without) - now) >= metric.merit(diagnosis.floor) - now;
      (is_large ? diagnosis.unclear : diagnosis.cleared).push_back(cause);
    }
  }
  diagnosis.on_perfect_link = diagnosis.floor;
  if (!has_programs) judge_transport(runner, as_written, diagnosis);
  std::ranges::stable_sort(diagnosis.causes, std::greater{},
                           [&](const Cause& cause) { return metric.merit(cause.without); });
  // Short ticks also read more often, so reading too few is the truer cause if it gains nearly as
  // much.
  std::vector<Cause>& causes = diagnosis.causes;
  if (causes.size() > 1 && causes[0].key == "tick" &&
      10 * (metric.merit(causes[0].without) - metric.merit(causes[1].without)) <
          metric.merit(causes[0].without) - metric.merit(as_written.value()) &&
      causes[1].key.ends_with("reads"))
    std::swap(causes[0], causes[1]);
  return diagnosis;
}

}  // namespace squall::sim
