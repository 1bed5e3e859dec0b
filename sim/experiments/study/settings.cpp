#include "squall/sim/experiments/study/settings.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/expectations.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

using Places = std::vector<std::string>;

/// Writes out the first point of the sweep, and says where each key went. What is wrong with a
/// sweep is told later, in its own name.
std::map<std::string, Places> sweep_into(Json& document, const Json& sweep) {
  std::map<std::string, Places> places;
  fix_names(document);
  for (const auto& [path, values] : sweep.items()) {
    try {
      if (values.is_array() && !values.empty()) places[path] = set_path(document, path, values[0]);
    } catch (const BadInput&) {
      continue;
    }
  }
  return places;
}

/// A swept key that the setting replaces everywhere is pinned to its value. If it replaces only a
/// part of one, it joins the sweep as its last key, and so is applied last.
void apply_setting(Json& document, const std::string& path, const Json& value) {
  const std::string key = lowercase(path);
  if (!document.contains("sweep") || !document["sweep"].is_object() ||
      (key + ".").starts_with("sweep.")) {
    set_path(document, path, value);
    return;
  }
  Json& sweep = document["sweep"];
  Json swept = document;
  const std::map<std::string, Places> swept_places = sweep_into(swept, sweep);
  const Places own = set_path(swept, path, value);
  // Within an object that is set whole, the sweep goes on as if the file had that object.
  const bool is_numbers = value.is_array() && !value.empty() && value[0].is_number();
  const auto is_replaced = [&](const std::string& place) {
    return swept.contains(Json::json_pointer(place)) &&
           std::ranges::any_of(own, [&](const std::string& each) {
             return is_numbers ? lies_in(place, each) : place == each;
           });
  };
  const auto is_changed = [&](const std::string& place) {
    return is_replaced(place) ||
           std::ranges::any_of(own, [&](const std::string& each) { return lies_in(each, place); });
  };
  bool joins_sweep = sweep.contains(key);
  for (const auto& [other, places] : swept_places) {
    if (std::ranges::all_of(places, is_replaced)) {
      sweep[other] = Json::array({swept[Json::json_pointer(places[0])]});
    } else if (std::ranges::any_of(places, is_changed)) {
      joins_sweep = true;
    }
  }
  if (joins_sweep) {
    sweep[key] = Json::array({value});
  } else {
    set_path(document, path, value);
  }
}

/// Channels that the file's flows name go with the transports that had them.
void drop_orphaned_channels(const Json& before, Json& document) {
  const auto has_channels = [](const Json& scenario) {
    return std::ranges::any_of(scenario.value("transports", Json::array()),
                               [](const Json& each) { return each.contains("channels"); });
  };
  if (!has_channels(before) || has_channels(document)) return;
  if (const Json::json_pointer own("/game/channel");
      before.contains(own) && document.contains(own) && before[own] == document[own])
    document["game"].erase("channel");
  if (!document.contains("traffic")) return;
  for (Json& flow : document["traffic"]) {
    if (flow.is_object() &&
        std::ranges::any_of(before.value("traffic", Json::array()), [&](const Json& written) {
          return written.contains("channel") && written["channel"] == flow.value("channel", Json());
        }))
      flow.erase("channel");
  }
}

}  // namespace

std::vector<reports::Setting> apply_settings(Json& document,
                                             const std::vector<std::string>& settings) {
  std::vector<reports::Setting> applied;
  if (settings.empty()) return applied;
  const Json before = document;
  for (const std::string& setting : settings) {
    blaming("--set " + setting.substr(0, 80), [&] {
      const std::size_t equals = setting.find('=');
      if (equals == std::string::npos) throw BadInput("is not KEY=VALUE, such as link.loss=5%");
      const std::string path = setting.substr(0, equals);
      const Json value = parse_setting_value(setting.substr(equals + 1));
      apply_setting(document, path, value);
      if (lowercase(path) != "seed" && lowercase(path) != "runs")
        applied.push_back({path, value.dump()});
    });
  }
  drop_orphaned_channels(before, document);
  if (!document.contains("expect") || !document["expect"].is_array()) return applied;
  // Expectations of cells that the settings took away go with them.
  const auto written = before.value("expect", Json::array());
  erase_if(document["expect"].get_ref<Json::array_t&>(), [&](const Json& expectation) {
    return std::ranges::count(written, expectation) > 0 &&
           why_unmatched(before, expectation).empty() &&
           !why_unmatched(document, expectation).empty();
  });
  return applied;
}

bool lies_in(const std::string& inner, const std::string& outer) {
  return (inner + "/").starts_with(outer + "/");
}

}  // namespace squall::sim
