#include "squall/sim/experiments/explain/variant_runner.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/experiments/batch/laps.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"
#include "squall/sim/experiments/findings/expectations.hpp"

namespace squall::sim {
namespace {

reports::Metric metric_to_explain(const Scenario& scenario) {
  const std::string usual = "within." + scenario.deadlines.back().label + ".share";
  return reports::Metric::named(scenario.game ? ranking_of(scenario) : scenario.rank_by)
      .value_or(reports::Metric{usual, reports::Metric::Unit::share, true});
}

Scenario with_its_transport_alone(const CellPlan& plan) {
  Scenario scenario = plan.scenario();
  scenario.protocols = {plan.protocol()};
  return scenario;
}

}  // namespace

VariantRunner::VariantRunner(const Study& study, const CellPlan& plan, Overrides overrides,
                             Batch batch)
    : study_(study),
      plan_(plan),
      overrides_(std::move(overrides)),
      batch_(std::move(batch)),
      metric_(metric_to_explain(plan.scenario())),
      as_written_(with_its_transport_alone(plan)) {
  overrides_.transports = {plan.protocol().name};
  overrides_.settings.clear();
  for (const auto& [key, json] : plan.point->pins)
    overrides_.settings.emplace_back(key).append("=").append(json);
}

std::optional<Scenario> VariantRunner::with(const std::vector<std::string>& settings) const try {
  Json document = Json::parse(study_.source);
  document.erase("expect");
  Overrides own = overrides_;
  own.settings.insert(own.settings.end(), settings.begin(), settings.end());
  return with_its_transport_alone(read_study(std::move(document), study_.reading, own).cells.at(0));
} catch (const BadInput&) {
  return std::nullopt;
}

Trial VariantRunner::start(Scenario variant, Seeds seeds) const {
  variant.seed = seeds.first;
  variant.runs = seeds.count;
  variant.rank_by = metric_.path;
  if (auto& programs = variant.protocols[0].programs) programs->runs_twice = false;
  const CellPlan plan{std::make_shared<Point>(Point{plan_.point->sweep, std::move(variant)})};
  return {plan, plan.blank()};
}

void VariantRunner::run_up_to(std::uint64_t runs, std::span<Trial* const> trials, double share) {
  std::vector<Entrant> entrants;
  entrants.reserve(trials.size());
  for (Trial* trial : trials) entrants.push_back({&trial->plan, &trial->cell.tally});
  Batch batch = batch_;
  if (batch.progress) batch.progress = [&](double own) { batch_.progress(done_ + share * own); };
  run_lap(entrants, runs, metric_, batch);
  done_ += share;
  for (Trial* trial : trials) {
    analyse(trial->plan, trial->cell);
    trial->series = metric_.series(trial->cell, trial->plan.scenario().deadlines);
  }
}

std::vector<Trial> VariantRunner::run(std::vector<Scenario> variants, Seeds seeds, double share) {
  std::vector<Trial> trials;
  std::vector<Trial*> all;
  trials.reserve(variants.size());
  all.reserve(variants.size());
  for (Scenario& variant : variants)
    all.push_back(&trials.emplace_back(start(std::move(variant), seeds)));
  run_up_to(seeds.count, all, share);
  return trials;
}

}  // namespace squall::sim
