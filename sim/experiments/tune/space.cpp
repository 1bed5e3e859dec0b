#include "squall/sim/experiments/tune/space.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/transports/redundancy_keys.hpp"

namespace squall::sim {
namespace {

bool is_swept(const Json& source, const Protocol& protocol, const std::string& path) {
  const Json sweep = source.value("sweep", Json::object());
  for (const auto& swept : sweep.items()) {
    for (const std::string& own :
         {"transports." + path, lowercase("transports." + protocol.name + "." + path)}) {
      if ((swept.key() + ".").starts_with(own + ".")) return true;
    }
  }
  return false;
}

std::vector<KeyValues::Choice> as_choices(const Json& values) {
  std::vector<KeyValues::Choice> choices;
  for (const Json& value : values) choices.push_back({value.dump()});
  return choices;
}

std::vector<KeyValues> offered_options(const Json& source, const Protocol& protocol) {
  const std::vector<KeyValues>& declared = protocol.search.options;
  std::vector<KeyValues> options;
  if (source.contains("tune")) {
    for (const auto& [path, values] : source["tune"].items())
      options.push_back({.path = path, .worth_combining = as_choices(values)});
    return options;
  }
  // A key that is set whole needs no changes to its parts.
  std::ranges::copy_if(declared, std::back_inserter(options), [&](const KeyValues& option) {
    return std::ranges::none_of(declared, [&](const KeyValues& whole) {
      return option.is_part_of(whole) && !whole.worth_combining.empty();
    });
  });
  return options;
}

/// An option of this name says how unreliable flows are carried, and does nothing without one.
bool is_idle(const Scenario& scenario, const std::string& path) {
  return path == "unreliable" &&
         std::ranges::count(scenario.flows, Reliability::unreliable, &Flow::reliability) == 0;
}

}  // namespace

Space::Space(const Study& study, const Overrides& overrides, const Objective& objective)
    : study_(study), overrides_(overrides) {
  const Json source = Json::parse(study.source);
  is_users_own_ = source.contains("tune");
  if (!is_users_own_ && study.first().has_programs())
    throw BadInput(
        R"(tune: is missing, and only you know what your programs take, such as {"client.env.RATE": [20, 30]})");
  for (const CellPlan& cell : study.cells) {
    const bool is_judged =
        objective.has_goal ? !cell.expectations.empty() : objective.metric.has_value();
    if (!is_judged || entries_.contains(cell.transport)) continue;
    const Protocol& protocol = study.first().protocols[cell.transport];
    const Json& written = source["transports"][cell.transport];
    Entry entry{.as_written = as_written(study, cell.transport),
                .warnings = protocol.guidance.warnings.size()};
    const bool has_filters = !written.value("filters", Json::array()).empty();
    const auto is_fixed = [&](const std::string& path) { return is_swept(source, protocol, path); };
    for (KeyValues& option : offered_options(source, protocol)) {
      const std::string& path = option.path;
      std::erase_if(option.worth_trying, [&](const KeyValues::Choice& choice) {
        return std::ranges::any_of(choice.along, is_fixed, &reports::Setting::key);
      });
      if (has_option(protocol.type, path) && !is_fixed(path) &&
          (has_filters || !path.starts_with("filters.")) &&
          (is_users_own_ || !is_idle(study.first(), path)))
        entry.options.push_back(std::move(option));
    }
    if (!is_users_own_ && !is_fixed("filters"))
      entry.filters = as_choices(filters_worth_trying(protocol));
    entries_.emplace(cell.transport, std::move(entry));
    if (!is_users_own_) drop_fixed_options(cell.transport);
  }
  if (entries_.empty())
    throw BadInput(
        R"(expect: is missing, and tuning needs a goal, such as [{"metric": "within.100ms.share", "min": "95%"}], or a "rank_by")");
}

/// Those that the user's own options leave no choice of, which would otherwise spoil the grid.
void Space::drop_fixed_options(std::size_t transport) {
  Entry& entry = entries_.at(transport);
  std::vector<KeyValues> open;
  for (const KeyValues& option : entry.options) {
    const auto sound = std::ranges::count_if(option.worth_combining, [&](const auto& choice) {
      return is_sound(changed(entry.as_written, option.path, choice));
    });
    if (sound > 1 || std::cmp_equal(sound, option.worth_combining.size())) open.push_back(option);
  }
  entry.options = std::move(open);
}

std::vector<std::size_t> Space::transports() const {
  std::vector<std::size_t> places;
  places.reserve(entries_.size());
  for (const auto& [place, entry] : entries_) places.push_back(place);
  return places;
}

std::vector<Candidate> Space::grid() {
  std::vector<Candidate> all;
  for (const auto& [place, entry] : entries_) {
    std::vector<Candidate> own{entry.as_written};
    for (const auto& [path, edges, values, tried_alone, remedy] : entry.options) {
      if (values.empty()) continue;
      if (all.size() + own.size() * values.size() > max_candidates)
        throw BadInput(
            fmt::format("tune: makes more candidates than the limit of {}", max_candidates));
      for (const Candidate& base : std::exchange(own, {})) {
        for (const auto& value : values) own.push_back(changed(base, path, value));
      }
    }
    if (!is_users_own_) offer(entry.as_written, all);
    for (const Candidate& each : own) offer(each, all);
  }
  return all;
}

std::vector<Candidate> Space::with_filters(const Candidate& base) {
  std::vector<Candidate> list;
  for (const auto& filters : entries_.at(base.transport).filters)
    offer(changed(base, "filters", filters), list);
  return list;
}

std::vector<Candidate> Space::neighbours_of(const Candidate& base) {
  if (is_users_own_) return {};
  std::vector<Candidate> list = with_filters(base);
  for (const KeyValues& option : entries_.at(base.transport).options) {
    for (const auto* choices : {&option.worth_combining, &option.worth_trying}) {
      for (const auto& choice : *choices) offer(changed(base, option.path, choice), list);
    }
  }
  return list;
}

Candidate Space::changed(const Candidate& base, const std::string& path,
                         const KeyValues::Choice& choice) const {
  const Entry& entry = entries_.at(base.transport);
  Candidate made{base.transport, base.name, base.changes};
  Json written = Json::parse(entry.as_written.json);
  std::vector<reports::Setting> settings{{path, choice.value}};
  settings.insert(settings.end(), choice.along.begin(), choice.along.end());
  for (const reports::Setting& setting : settings) {
    std::erase_if(made.changes, [&](const auto& change) { return change.key == setting.key; });
    if (is_users_own_ || setting != reports::Setting{"filters", "[]"} ||
        written.contains("filters"))
      made.changes.push_back(setting);
  }
  // In one order, so that the same changes make the same text.
  std::ranges::stable_sort(made.changes, {}, [&](const reports::Setting& change) {
    return std::ranges::find(entry.options, change.key, &KeyValues::path) - entry.options.begin();
  });
  for (const auto& [key, json] : made.changes) set_path(written, key, Json::parse(json));
  made.json = written.dump();
  return made;
}

void Space::offer(const Candidate& candidate, std::vector<Candidate>& list) {
  if (given_.emplace(candidate.transport, candidate.json).second &&
      (is_users_own_ || candidate.changes.empty() || is_sound(candidate)))
    list.push_back(candidate);
}

/// A type's own values may not go with the user's options, or may not do what they say beside them.
bool Space::is_sound(const Candidate& candidate) const {
  try {
    return cells_of(study_, overrides_, candidate)[0].protocol().guidance.warnings.size() <=
           entries_.at(candidate.transport).warnings;
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace squall::sim
