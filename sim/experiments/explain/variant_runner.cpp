#include "squall/sim/experiments/explain/variant_runner.hpp"

#include <nlohmann/json.hpp>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/batch/laps.hpp"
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

double Trial::flawed() const {
  double sum = 0;
  for (const reports::Flaw& flaw : flaws_of(cell)) sum += reports::ratio(flaw.count, flaw.of);
  return sum;
}

CellPlan read_cell_with(const Study& study, const CellPlan& plan, Overrides overrides,
                        const std::vector<std::string>& settings) {
  Json document = Json::parse(study.source);
  document.erase("expect");
  overrides.transports = {plan.protocol().name};
  overrides.settings.clear();
  for (const auto& [key, json] : plan.point->pins)
    overrides.settings.emplace_back(key).append("=").append(json);
  overrides.settings.insert(overrides.settings.end(), settings.begin(), settings.end());
  return read_study(std::move(document), study.reading, overrides).cells.at(0);
}

VariantRunner::VariantRunner(const Study& study, std::size_t cell, Overrides overrides, Batch batch,
                             RunMemory& memory)
    : study_(study),
      plan_(study.cells[cell]),
      name_(name_of_cell(cell)),
      overrides_(std::move(overrides)),
      batch_(std::move(batch)),
      memory_(memory),
      metric_(metric_to_explain(plan_.scenario())),
      as_written_(with_its_transport_alone(plan_)) {}

bool VariantRunner::hides_harm(const Trial& trial, const Trial& before) const {
  const auto hidden = metric_.blind_spot();
  return hidden && hidden->is_much_worse(hidden->of(trial.cell, as_written_.deadlines),
                                         hidden->of(before.cell, as_written_.deadlines));
}

std::optional<Variant> VariantRunner::with(const std::vector<std::string>& settings) const try {
  return Variant{reports::set_flags(settings),
                 with_its_transport_alone(read_cell_with(study_, plan_, overrides_, settings))};
} catch (const BadInput&) {
  return std::nullopt;
}

std::vector<Trial> VariantRunner::run(std::vector<Variant> variants, const TrialSize& size,
                                      double done) {
  std::vector<Trial> trials;
  std::vector<Entrant> entrants;
  trials.reserve(variants.size());
  for (Variant& variant : variants) {
    Scenario scenario = size.applied_to(std::move(variant.scenario));
    scenario.name = name_ + variant.name;
    scenario.rank_by = metric_.path;
    if (auto& programs = scenario.protocols[0].programs) programs->runs_twice = false;
    const CellPlan plan{std::make_shared<Point>(Point{plan_.point->sweep, std::move(scenario)})};
    Trial& trial = trials.emplace_back(Trial{plan, plan.blank()});
    entrants.push_back({&trial.plan, &trial.cell.tally});
  }

  Batch batch = batch_;
  const double before = std::exchange(done_, std::max(done_, done));
  if (batch.progress)
    batch.progress = [&](double own) { batch_.progress(before + (done_ - before) * own); };
  if (size.is_whole()) {
    batch.run = [&](const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                    const Hooks& hooks) {
      return memory_.recall(scenario.name, seed,
                            [&] { return batch_.run(scenario, protocol, seed, hooks); });
    };
  }
  run_lap(entrants, size.seeds.count, metric_, batch);
  for (Trial& trial : trials) {
    trial.cell.name_marked_flows();
    judge_expectations(trial.plan, trial.cell);
    trial.series = metric_.series(trial.cell, as_written_.deadlines);
  }
  return trials;
}

}  // namespace squall::sim
