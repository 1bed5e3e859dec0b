#include "squall/sim/experiments/study/study.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/sim/base/platform.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/expectations.hpp"
#include "squall/sim/experiments/study/settings.hpp"
#include "squall/sim/scenario/event_keys.hpp"
#include "squall/sim/scenario/idle_link_keys.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

/// Each sweep point is a copy of the document, so this bounds the time to read them all.
constexpr std::size_t max_swept_bytes = 8U << 20U;

std::size_t count_points(const Json& sweep) {
  if (!sweep.is_object())
    throw BadInput(R"(sweep: is not an object, such as {"link.loss": ["1%", "5%"]})");
  std::size_t points = 1;
  for (const auto& [path, values] : sweep.items()) {
    blaming(join_path("sweep", path), [&, &path = path, &values = values] {
      for (const std::string fixed : {"name", "format", "$schema", "seed", "runs", "deadlines",
                                      "sweep", "expect", "tune", "rank_by"}) {
        if ((path + ".").starts_with(fixed + "."))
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

/// One key of the sweep, as it was set at one point.
struct Swept {
  std::string path;
  std::size_t choice;
  bool varies;
  std::vector<std::string> places;
};

/// A place that no later key has replaced, from which to take the key's usual spelling. A key that
/// a setting has pinned may have none.
Json::json_pointer standing_place(const Swept& key, std::span<const Swept> later,
                                  const Json& document) {
  for (const bool may_be_replaced : {false, !key.varies}) {
    for (const std::string& place : key.places) {
      const auto replaces = [&](const Swept& other) {
        return std::ranges::count(other.places, place) > 0;
      };
      if (document.contains(Json::json_pointer(place)) &&
          (may_be_replaced || std::ranges::none_of(later, replaces)))
        return Json::json_pointer(place);
    }
  }
  throw BadInput(join_path("sweep", key.path) + ": is undone by a later key of the sweep");
}

bool overlaps(const Swept& later, const Swept& earlier) {
  return std::ranges::find_first_of(later.places, earlier.places, lies_in) != later.places.end();
}

/// Reads one sweep point. Its values go into `spelt` in their usual spelling.
Point read_point(Json document, const Json& sweep, std::size_t index, Reading& reading,
                 Json& spelt) {
  std::vector<Swept> keys;
  std::vector<reports::Setting> pins;
  std::size_t stride = count_points(sweep);
  for (const auto& [path, values] : sweep.items()) {
    stride /= values.size();
    const std::size_t choice = index / stride % values.size();
    const auto set = [&, &path = path, &values = values] {
      return set_path(document, path, values[choice]);
    };
    Swept key{path, choice, values.size() > 1, blaming(join_path("sweep", path), set)};
    // Pinning an earlier key would undo this one.
    const auto is_undone_by = [&](const Swept& other) {
      return other.varies && overlaps(key, other);
    };
    if (key.varies || std::ranges::any_of(keys, is_undone_by))
      pins.push_back({path, values[choice].dump()});
    keys.push_back(std::move(key));
  }
  Point point{{}, read_scenario(document, reading), std::move(pins)};
  point.scenario.overridden_keys = overridden_link_keys(document);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Swept& key = keys[i];
    Json& value = spelt[key.path][key.choice];
    value = document[standing_place(key, std::span(keys).subspan(i + 1), document)];
    point.sweep.push_back({key.path, value.dump()});
  }
  return point;
}

void prepare(Scenario& scenario, const std::vector<std::size_t>& chosen,
             const Overrides& overrides) {
  for (const std::size_t index : chosen) {
    Protocol& protocol = scenario.protocols[index];
    if (!overrides.open_files || !overrides.load_plugins) continue;
    if (!protocol.why_missing.empty()) {
      throw BadInput(
          fmt::format("transports.{}.type: {}{}", index, protocol.why_missing,
                      chosen.size() > 1 && !is_web ? "; or pick others with --transport" : ""));
    }
    if (!protocol.foreign.prepare) continue;
    blaming(fmt::format("transports.{}.{}", index, protocol.foreign.code_key), [&] {
      if (!overrides.allow_plugins)
        throw BadInput(
            "this is code that the scenario would run; if you trust it, add --allow-plugins");
      protocol.foreign.prepare(protocol, scenario.clients());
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
  std::vector<Scenario*> scenarios;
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
    scenarios.push_back(&point->scenario);
  }
  if (!document.contains("runs") && !overrides.is_in_real_time)
    document["runs"] = choose_runs(scenarios);
  study.source = document.dump();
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
  study.invocation.transports = overrides.transports;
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
