#include "squall/sim/study/study.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/sim/analysis/analysis.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/scenario/event_keys.hpp"
#include "squall/sim/scenario/overridden_keys.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

/// Each sweep point is a copy of the document, so this bounds the time to read them all.
constexpr std::size_t max_swept_bytes = 8U << 20U;

/// Paths, each with a JSON pointer to where it was set.
using Placed = std::vector<std::pair<std::string, std::string>>;

bool is_within(const std::string& inner, const std::string& outer) {
  return inner.starts_with(outer + ".");
}

/// A setting on a swept key pins the sweep to that value.
void apply_setting(Json& document, const std::string& path, const Json& value) {
  const std::string key = lowercase(path);
  if (document.contains("sweep") && document["sweep"].is_object()) {
    for (const auto& [swept, values] : document["sweep"].items()) {
      if (lowercase(swept) != key) continue;
      values = Json::array({value});
      return;
    }
    for (const auto& swept : document["sweep"].items()) {
      if (is_within(key, swept.key()))
        throw BadInput(
            fmt::format("would be undone by the sweep of {}; set that instead", swept.key()));
    }
  }
  set_path(document, path, value);
}

/// Channels that the file's flows name go with the transports that had them.
void drop_orphaned_channels(const Json& before, Json& document) {
  const auto has_channels = [](const Json& scenario) {
    return std::ranges::any_of(scenario.value("transports", Json::array()),
                               [](const Json& each) { return each.contains("channels"); });
  };
  if (!has_channels(before) || has_channels(document) || !document.contains("traffic")) return;
  for (Json& flow : document["traffic"]) {
    if (flow.is_object() &&
        std::ranges::any_of(before.value("traffic", Json::array()), [&](const Json& written) {
          return written.contains("channel") && written["channel"] == flow.value("channel", Json());
        }))
      flow.erase("channel");
  }
}

/// Returns those that a replay has to repeat.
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

std::size_t count_points(const Json& sweep) {
  if (!sweep.is_object())
    throw BadInput(R"(sweep: is not an object, such as {"link.loss": ["1%", "5%"]})");
  std::size_t points = 1;
  for (const auto& [path, values] : sweep.items()) {
    blaming(join_path("sweep", path), [&, &path = path, &values = values] {
      for (const std::string fixed : {"name", "format", "$schema", "seed", "runs", "deadlines",
                                      "sweep", "expect", "tune", "rank_by"}) {
        if (path == fixed || is_within(path, fixed))
          throw BadInput("cannot be swept, as all cells share it");
      }
      if (path == "transports" || path.ends_with(".name"))
        throw BadInput("cannot be swept; list the transports, or sweep one option");
      if (!values.is_array() || values.empty()) throw BadInput("is not a list of values");
      points *= values.size();
      if (points > max_cells)
        throw BadInput(fmt::format("makes more cells than the limit of {}", max_cells));
    });
  }
  return points;
}

/// Each group has its own copy of the link.
std::size_t expanded_size(const Json& document) {
  return document.dump().size() +
         document.value("link", Json()).dump().size() *
             (std::max<std::size_t>(document.value("clients", Json()).size(), 1) - 1);
}

/// Reads one sweep point. Its values go into `sweep` in their usual spelling.
Point read_point(Json document, const Json& sweep, std::size_t index, Reading& reading,
                 Json& spelt) {
  Placed placed;
  std::vector<reports::Setting> pins;
  std::vector<std::size_t> choices;
  std::size_t stride = count_points(sweep);
  for (const auto& [path, values] : sweep.items()) {
    stride /= values.size();
    choices.push_back(index / stride % values.size());
    const auto set = [&, &path = path, &values = values] {
      return set_path(document, path, values[choices.back()]);
    };
    placed.emplace_back(path, blaming(join_path("sweep", path), set));
    if (values.size() > 1) pins.push_back({path, values[choices.back()].dump()});
  }
  Point point{{}, read_scenario(document, reading), std::move(pins)};
  point.scenario.overridden_keys = overridden_link_keys(document);
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const auto& [path, pointer] = placed[i];
    if (!document.contains(Json::json_pointer(pointer)))
      throw BadInput(join_path("sweep", path) + ": is undone by a later key of the sweep");
    spelt[path][choices[i]] = document[Json::json_pointer(pointer)];
    point.sweep.push_back({path, spelt[path][choices[i]].dump()});
  }
  return point;
}

void prepare(Scenario& scenario, const std::vector<std::size_t>& chosen,
             const Overrides& overrides) {
  for (const std::size_t index : chosen) {
    Protocol& protocol = scenario.protocols[index];
    if (!protocol.prepare || !overrides.open_files || !overrides.load_plugins) continue;
    blaming(fmt::format("transports.{}.{}", index, protocol.code_key), [&] {
      if (!overrides.allow_plugins)
        throw BadInput(
            "this is code that the scenario would run; if you trust it, add --allow-plugins");
      protocol.prepare(protocol, scenario.clients());
    });
  }
  for (std::size_t i = 0; i < scenario.events.size(); ++i) {
    if (const std::string why = why_none_can(scenario, scenario.events[i]); !why.empty())
      throw BadInput(fmt::format("events.{}.do: {}", i, why));
  }
}

std::vector<std::size_t> choose_transports(const std::vector<std::string>& names,
                                           const std::vector<std::string>& wanted) {
  const auto has = [](const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::count(list, folded(name), folded) > 0;
  };
  for (const std::string& name : wanted) {
    if (!has(names, name))
      throw BadInput(
          fmt::format("--transport: there is no {}{}", quote(name), suggest(name, names)));
  }
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (wanted.empty() || has(wanted, names[i])) chosen.push_back(i);
  }
  return chosen;
}

/// The document with its first sweep point, which is the only form of it that must be valid.
Json resolve(Json document, const Json& spelt_sweep) {
  Reading reading{.open_files = false};
  if (!spelt_sweep.empty()) document["sweep"] = spelt_sweep;
  const Scenario scenario = read_scenario(document, reading);
  const Json defaults{{"format", scenario_format},      {"duration", spell(scenario.duration)},
                      {"drain", spell(scenario.drain)}, {"seed", scenario.seed},
                      {"runs", scenario.runs},          {"tick", spell(scenario.tick)}};
  for (const auto& [key, value] : defaults.items()) document.emplace(key, Json(value));
  document.erase("$schema");
  read_scenario(document, reading);
  return document;
}

/// Gives each transport its default name for good, so that sweeping its preset does not rename it.
void fix_names(Json& document) {
  if (!document.contains("transports") || !document["transports"].is_array()) return;
  for (Json& transport : document["transports"]) {
    if (transport.is_object() && !transport_name(transport).empty())
      transport.emplace("name", transport_name(transport));
  }
}

}  // namespace

Study read_study(Json document, Reading reading, const Overrides& overrides) {
  if (!document.is_object()) throw BadInput("is not a scenario, which is a JSON object, {...}");
  if (document.contains("cells"))
    throw BadInput("is a result, not a scenario; show it with squall report");
  reading.open_files = overrides.open_files;
  fold_keys(document);
  Study study;
  study.invocation.settings = apply_settings(document, overrides.settings);
  fix_names(document);
  study.source = document.dump();

  const Json sweep = document.value("sweep", Json::object());
  const std::size_t points = count_points(sweep);
  Json base = document;
  for (const char* key : {"sweep", "expect", "tune"}) base.erase(key);
  if (points * expanded_size(base) > max_swept_bytes)
    throw BadInput(
        "sweep: written out for each point and group, the scenario passes the limit of 8 MiB");
  Json spelt = sweep;
  std::vector<std::size_t> chosen;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < points; ++index) {
    const auto point = std::make_shared<Point>(read_point(base, sweep, index, reading, spelt));
    std::vector<std::string> own_names;
    for (const Protocol& protocol : point->scenario.protocols) own_names.push_back(protocol.name);
    if (index == 0) chosen = choose_transports(names = own_names, overrides.transports);
    if (own_names != names) throw BadInput("sweep: renames a transport");
    if (points * chosen.size() > max_cells)
      throw BadInput(fmt::format("sweep: makes {} cells, more than the limit of {}",
                                 points * chosen.size(), max_cells));
    prepare(point->scenario, chosen, overrides);
    for (const std::size_t transport : chosen) study.cells.push_back({point, transport});
    check_rank_by(study.cells.back());
  }
  for (const auto& [path, values] : spelt.items()) {
    std::set<std::string> seen;
    for (const Json& value : values) {
      if (!seen.insert(value.dump()).second)
        throw BadInput(fmt::format("sweep.{}: {} is given twice", path, quote(value)));
    }
  }

  for (const auto& [path, values] : sweep.items()) set_path(document, path, values[0]);
  const Json resolved = resolve(std::move(document), spelt);
  check_limits(study.cells, overrides.shards);
  attach_expectations(resolved, study.cells);
  study.invocation.has_other_transports = names.size() > 1;
  study.resolved = resolved.dump();
  study.reading = std::move(reading);
  return study;
}

Study read_study_text(std::string_view text, const Overrides& overrides) {
  return read_study(parse_document(text), {}, overrides);
}

Study load_study(const std::filesystem::path& path, const Overrides& overrides) {
  Study study = blaming(path.string(), [&] {
    return read_study(parse_document(read_file(path, max_scenario_mib)), {path.parent_path()},
                      overrides);
  });
  study.file_name = path.filename().string();
  study.invocation.file = path.string();
  return study;
}

}  // namespace squall::sim
