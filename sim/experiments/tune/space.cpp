#include "squall/sim/experiments/tune/space.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/transports/redundancy_keys.hpp"
#include "squall/sim/transports/transport_type.hpp"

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

std::vector<std::string> each_as_text(const Json& values) {
  std::vector<std::string> texts;
  for (const Json& value : values) texts.push_back(value.dump());
  return texts;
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
  for (const CellPlan& cell : study.cells) {
    const bool is_judged =
        objective.has_goal ? !cell.expectations.empty() : objective.metric.has_value();
    if (!is_judged || entries_.contains(cell.transport)) continue;
    const Protocol& protocol = study.first().protocols[cell.transport];
    const Json& written = source["transports"][cell.transport];
    Entry entry{.as_written = as_written(study, cell.transport),
                .warnings = protocol.guidance.warnings.size()};
    const Json offered = source.value("tune", space_of(protocol));
    const bool has_filters = !written.value("filters", Json::array()).empty();
    for (const auto& [path, values] : offered.items()) {
      if (has_option(protocol.type, path) && !is_swept(source, protocol, path) &&
          (has_filters || !path.starts_with("filters.")) &&
          (is_users_own_ || !is_idle(study.first(), path)))
        entry.options.push_back({path, each_as_text(values)});
    }
    if (!is_users_own_ && !is_swept(source, protocol, "filters"))
      entry.filters.values = each_as_text(filters_worth_trying(protocol));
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
  std::vector<Option> open;
  for (const Option& option : entry.options) {
    const auto sound = std::ranges::count_if(option.values, [&](const std::string& value) {
      return is_sound(changed(entry.as_written, option.path, value));
    });
    if (sound > 1 || std::cmp_equal(sound, option.values.size())) open.push_back(option);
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
    for (const auto& [path, values] : entry.options) {
      if (all.size() + own.size() * values.size() > max_candidates)
        throw BadInput(
            fmt::format("tune: makes more candidates than the limit of {}", max_candidates));
      for (const Candidate& base : std::exchange(own, {})) {
        for (const std::string& value : values) own.push_back(changed(base, path, value));
      }
    }
    if (!is_users_own_) offer(entry.as_written, all);
    for (const Candidate& each : own) offer(each, all);
  }
  return all;
}

std::vector<Candidate> Space::with_filters(const Candidate& base) {
  std::vector<Candidate> list;
  const auto& [path, values] = entries_.at(base.transport).filters;
  for (const std::string& value : values) offer(changed(base, path, value), list);
  return list;
}

std::vector<Candidate> Space::neighbours_of(const Candidate& base) {
  if (is_users_own_) return {};
  std::vector<Candidate> list = with_filters(base);
  for (const auto& [path, values] : entries_.at(base.transport).options) {
    for (const std::string& value : values) offer(changed(base, path, value), list);
  }
  return list;
}

Candidate Space::changed(const Candidate& base, const std::string& path,
                         const std::string& value) const {
  const Entry& entry = entries_.at(base.transport);
  Candidate made{base.transport, base.name, base.changes};
  std::erase_if(made.changes, [&](const reports::Setting& change) { return change.key == path; });
  Json written = Json::parse(entry.as_written.json);
  if (is_users_own_ || path != "filters" || value != "[]" || written.contains("filters"))
    made.changes.push_back({path, value});
  // In one order, so that the same changes make the same text.
  std::ranges::stable_sort(made.changes, {}, [&](const reports::Setting& change) {
    return std::ranges::find(entry.options, change.key, &Option::path) - entry.options.begin();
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
