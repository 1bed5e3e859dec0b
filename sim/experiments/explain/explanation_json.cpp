#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/json_members.hpp"
#include "squall/sim/experiments/explain/explain.hpp"

namespace squall::sim {
namespace {

Json number_or_null(std::optional<double> value) {
  return value ? Json(std::round(*value * 1e6) / 1e6) : Json();
}

Json causes_json(const std::vector<Cause>& causes) {
  Json list = Json::array();
  for (const Cause& cause : causes) {
    list.push_back(
        {{"cause", cause.key}, {"name", cause.name}, {"without", number_or_null(cause.without)}});
    if (cause.is_rough) list.back()["rough"] = true;
  }
  return list;
}

Json remedy_json(const Remedy& remedy) {
  Json json{{"set", remedy.settings},
            {"name", remedy.name},
            {"changes_game", remedy.changes_game},
            {"value", number_or_null(remedy.value)},
            {"kbit_per_second", number_or_null(remedy.kbit_per_second)},
            {"fresh",
             {{"before", number_or_null(remedy.fresh_before)},
              {"value", number_or_null(remedy.fresh_value)}}}};
  if (!remedy.side_effect.empty()) json["side_effect"] = remedy.side_effect;
  return json;
}

Json explanation_json(const Explanation& explanation) {
  const auto& [cell, metric, value, diagnosis, prescription, hidden, follows, shortened, stage,
               likeliest] = explanation;
  Json json{{"transport", cell.transport},
            {"sweep", Json::object()},
            {"metric", metric.path},
            {"value", number_or_null(value)},
            {"kbit_per_second", number_or_null(cell.kbit_per_second())},
            {"floor", number_or_null(diagnosis.floor)},
            {"on_perfect_link", number_or_null(diagnosis.on_perfect_link)},
            {"causes", causes_json(diagnosis.causes)},
            {"unclear_causes", causes_json(diagnosis.unclear)},
            {"not_causes", causes_json(diagnosis.cleared)},
            {"changes_tried", prescription.tried},
            {"remedies", Json::array()}};
  for (const auto& [key, text] : cell.sweep) json["sweep"][key] = Json::parse(text);
  for (const Remedy& remedy : prescription.remedies)
    json["remedies"].push_back(remedy_json(remedy));
  if (const auto flaws = flaws_of(cell); !flaws.empty()) json["disqualified"] = tell_flaws(flaws);
  if (!cell.untested.empty()) json["untested"] = cell.untested;
  json["findings"] = cell.findings;
  if (prescription.repair) json["repair"] = remedy_json(*prescription.repair);
  if (!shortened.empty()) json["shortened_to_ms"] = cell.duration_ns / 1'000'000;
  if (stage != Explanation::Stage::finished) json["partial"] = true;
  return json;
}

}  // namespace

std::string to_json(const ExplainedStudy& explained) {
  Json cells = Json::array();
  for (const Explanation& explanation : explained.explanations) {
    Json& place = explanation.follows.empty() ? cells.emplace_back() : cells.back()["latency"];
    place = explanation_json(explanation);
  }
  Json json{{"cells", cells}};
  if (explained.was_interrupted) json["partial"] = true;
  return reports::pretty(json);
}

}  // namespace squall::sim
