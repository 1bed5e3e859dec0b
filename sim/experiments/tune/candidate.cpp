#include "squall/sim/experiments/tune/candidate.hpp"

#include <nlohmann/json.hpp>

namespace squall::sim {

std::string Candidate::label() const {
  std::string text = name;
  for (const reports::Setting& change : changes) text += " " + change.key + "=" + change.text();
  return text;
}

Candidate as_written(const Study& study, std::size_t transport) {
  return {transport,
          study.first().protocols[transport].name,
          {},
          Json::parse(study.source)["transports"][transport].dump()};
}

Invocation::Variant variant_of(const Study& study, const Candidate& candidate) {
  // In a path, a name comes before a number.
  const std::string number = std::to_string(candidate.transport);
  const bool is_taken = std::ranges::count(study.first().protocols, number, &Protocol::name) > 0;
  const std::string prefix = "transports." + (is_taken ? candidate.name : number) + ".";
  Invocation::Variant variant{candidate.name, {}};
  for (const auto& [key, json] : candidate.changes) {
    // A transport with no name of its own is called after its preset.
    if (key == "preset") variant.settings.push_back({prefix + "name", Json(candidate.name).dump()});
    variant.settings.push_back({prefix + key, json});
  }
  return variant;
}

Study study_of(const Study& study, Overrides overrides, const Candidate& candidate,
               bool fresh_seeds) {
  Json document = Json::parse(study.source);
  document["transports"][candidate.transport] = Json::parse(candidate.json);
  if (fresh_seeds) document["seed"] = study.first().seed + study.first().runs;
  overrides.settings.clear();
  overrides.transports = {candidate.name};
  Study own =
      blaming("tune", [&] { return read_study(std::move(document), study.reading, overrides); });
  own.invocation = study.invocation;
  own.invocation.variants[candidate.name] = variant_of(study, candidate);
  return own;
}

std::vector<CellPlan> cells_of(const Study& study, Overrides overrides,
                               const Candidate& candidate) {
  Json document = Json::parse(study.source);
  document["transports"][candidate.transport] = Json::parse(candidate.json);
  // These have been checked, and no option changes where an expectation applies.
  for (const char* key : {"expect", "tune", "rank_by"}) document.erase(key);
  overrides.settings.clear();
  overrides.transports = {candidate.name};
  std::vector<CellPlan> cells = blaming(
      "tune", [&] { return read_study(std::move(document), study.reading, overrides).cells; });
  auto own = cells.begin();
  for (const CellPlan& cell : study.cells) {
    if (cell.transport == candidate.transport) (own++)->expectations = cell.expectations;
  }
  return cells;
}

}  // namespace squall::sim
