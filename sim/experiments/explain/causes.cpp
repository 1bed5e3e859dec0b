#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/explain/search.hpp"
#include "squall/sim/experiments/explain/suspects.hpp"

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

void judge_transport(const Search& search, Diagnosis& diagnosis) {
  VariantRunner& runner = search.runner;
  const Metric& metric = runner.metric();
  const auto run = [&](const char* name, Scenario scenario) {
    return runner.run({{name, std::move(scenario)}}, runner.full_size(), 0.35)[0];
  };
  const Scenario perfect = on_perfect_link(runner.as_written());
  diagnosis.on_perfect_link = run("perfect link", perfect).value();
  if (!falls_short(metric, diagnosis.on_perfect_link, diagnosis, search.as_written)) return;
  // A shorter tick can also hinder, as when a transport sends on every one.
  const auto quick = with_short_ticks(perfect);
  diagnosis.is_slow_on_perfect_link =
      !quick || falls_short(metric, run("perfect link, short ticks", *quick).value(), diagnosis,
                            search.as_written);
  if (!diagnosis.is_slow_on_perfect_link) return;
  const Trial bare = run("bare datagrams", with_bare_datagrams(runner.as_written()));
  if (gains(metric, bare, search.as_written))
    diagnosis.causes.push_back(
        {"transport", "the transport's own settings", "bare datagrams in its place", bare.value()});
}

std::vector<Trial> run_without(VariantRunner& runner, const std::vector<Suspect>& suspects,
                               const TrialSize& size, double done) {
  std::vector<Variant> variants;
  variants.reserve(suspects.size());
  for (const Suspect& each : suspects) variants.push_back({each.key, each.without});
  return runner.run(std::move(variants), size, done);
}

/// Leaves those that may gain a fifth of what the best does, and gives the others.
std::vector<Cause> clear_the_slight(const Search& search, std::vector<Suspect>& suspects) {
  VariantRunner& runner = search.runner;
  const TrialSize& size = search.laps.back();
  if (size == runner.full_size()) return {};
  const Trial before = runner.run_as_written(size);
  const std::vector<Trial> trials = run_without(runner, suspects, size, 0.15);
  std::vector<double> gained;
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const auto flow = suspects[i].flow;
    const bool may_be_a_cause = !flow || hinders_the_others(runner, *flow, trials[i], before);
    gained.push_back(may_be_a_cause ? runner.gain(trials[i], before) : 0);
  }
  std::vector<Cause> cleared;
  std::vector<Suspect> left;
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const auto& [key, name, taken_away, without, flow] = suspects[i];
    if (trials[i].value() && (trials[i].went_just_like(before) ||
                              5 * (gained[i] + search.luck_at(size)) < std::ranges::max(gained))) {
      cleared.push_back({key, name, taken_away, trials[i].value(), true});
    } else {
      left.push_back(std::move(suspects[i]));
    }
  }
  suspects = std::move(left);
  return cleared;
}

}  // namespace

Diagnosis find_causes(const Search& search) {
  VariantRunner& runner = search.runner;
  const Metric& metric = runner.metric();
  const Trial& as_written = search.as_written;
  const bool has_programs = runner.as_written().has_programs();
  std::vector<Suspect> suspects = suspects_in(runner.as_written());
  // That a group's own link explains its own figure says nothing.
  std::erase_if(suspects, [&](const Suspect& each) {
    const std::string& key = each.key;
    return has_programs && key.starts_with("clients.") &&
           lowercase(metric.owner)
               .starts_with(lowercase("groups" + key.substr(key.find('.')) + "."));
  });
  Diagnosis diagnosis{.floor = search.floor,
                      .on_perfect_link = search.floor,
                      .cleared = clear_the_slight(search, suspects)};
  const std::vector<Trial> trials = run_without(runner, suspects, runner.full_size(), 0.28);
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const auto& [key, name, taken_away, without, flow] = suspects[i];
    // Without the flow that the figure is of, there is no figure.
    if (flow && !trials[i].value()) continue;
    const Cause cause{key, name, taken_away, trials[i].value()};
    if (flow && !hinders_the_others(runner, *flow, trials[i], as_written)) {
      diagnosis.cleared.push_back(cause);
    } else if (gains(metric, trials[i], as_written)) {
      diagnosis.causes.push_back(cause);
    } else {
      const bool is_large = 4 * runner.gain(trials[i], as_written) >= search.shortfall(as_written);
      (is_large ? diagnosis.unclear : diagnosis.cleared).push_back(cause);
    }
  }
  if (!has_programs) judge_transport(search, diagnosis);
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
