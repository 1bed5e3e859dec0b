#include "squall/sim/experiments/explain/changes.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/experiments/explain/game_changes.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/transports/redundancy_keys.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

std::string assignment(const std::string& path, const Json& value) {
  const bool is_plain = value.is_string() && parse_setting_value(value.get<std::string>()) == value;
  return path + "=" + (is_plain ? value.get<std::string>() : value.dump());
}

/// Nobody knows what a plug-in's options mean, so numbers are scaled and switches thrown.
void vary_options(const Json& owner, const std::string& prefix, Json& remedies) {
  if (!owner.contains("options")) return;
  for (const auto& [name, value] : owner["options"].items()) {
    const std::string path = fmt::format("{}options.{}", prefix, name);
    if (value.is_boolean()) remedies.push_back({{path, !value.get<bool>()}});
    if (!value.is_number() || std::abs(value.get<double>()) > 1e15) continue;
    for (const double factor : {0.25, 0.5, 2.0, 4.0}) {
      const double scaled = (value == 0 ? 0.5 : value.get<double>()) * factor;
      remedies.push_back(
          {{path,
            value.is_number_float() ? Json(scaled) : Json(static_cast<std::int64_t>(scaled))}});
    }
  }
}

Json as_remedy(const std::vector<reports::Setting>& settings) {
  Json remedy;
  for (const auto& [path, json] : settings) remedy[path] = Json::parse(json);
  return remedy;
}

Json declared_remedies(const SearchSpace& search) {
  Json remedies = Json::array();
  for (const KeyValues& option : search.options) {
    std::vector<KeyValues::Choice> choices = option.worth_trying;
    // The smaller change is the plainer advice, and the climb joins such changes itself.
    if (std::ranges::none_of(search.options,
                             [&](const KeyValues& each) { return each.is_part_of(option); }))
      std::ranges::copy(option.worth_combining, std::back_inserter(choices));
    for (auto& [value, settings] : choices) {
      settings.insert(settings.begin(), {option.path, value});
      remedies.push_back(as_remedy(settings));
    }
  }
  for (const auto& patch : search.patches) remedies.push_back(as_remedy(patch));
  return remedies;
}

/// Copies and parity cannot mend a link that drops most for being full.
bool is_mostly_dropped_for_room(const reports::Wire& wire) {
  const std::uint64_t overflowed = wire.dropped_queue + wire.dropped_egress;
  return 10 * overflowed > wire.datagrams && 2 * overflowed > wire.dropped;
}

Json remedies_for(const Json& source, const Json& entry, const Protocol& protocol,
                  const reports::Wire& wire) {
  Json remedies = declared_remedies(protocol.search);
  if (!protocol.programs && (!protocol.filters.empty() || !is_mostly_dropped_for_room(wire))) {
    for (const Json& filters : filters_worth_trying(protocol))
      remedies.push_back({{"filters", filters}});
  }
  const Json space = source.value("tune", Json::object());
  for (const auto& [path, values] : space.items()) {
    // A transport may be called after its preset.
    if (!has_option(protocol.type, path) || path == "preset") continue;
    for (const Json& value : values) remedies.push_back({{path, value}});
  }
  vary_options(entry, "", remedies);
  for (const std::string end : {"client", "server"})
    vary_options(entry.value(end, Json::object()), end + ".", remedies);
  return remedies;
}

Change spell_out(const Json& remedy, const Json& entry, const TransportType& type,
                 const std::string& prefix) {
  Change change;
  for (const auto& [path, value] : remedy.items()) {
    const std::string key = path.substr(0, path.find('.'));
    change.push_back(assignment(prefix + path, value));
    // An end's own keys are laid over the shared ones, and would undo it.
    for (const char* end : {"client", "server"}) {
      const Json own = entry.value(end, Json::object());
      if (key != "options" &&
          (own.contains(key) || (own.contains("preset") && type.blank_lists.contains(key))))
        change.push_back(assignment(fmt::format("{}{}.{}", prefix, end, path), value));
    }
  }
  return change;
}

Change split_refused_flows(const Scenario& scenario, const reports::Tally& tally) {
  constexpr std::uint32_t piece = 1000;
  Change change;
  for (std::size_t i = 0; i < scenario.flows.size(); ++i) {
    const Flow& flow = scenario.flows[i];
    if (tally.flows[i].remainder.turned_away > 0 && flow.largest_packed() > piece)
      change.push_back(fmt::format("{}.split={}", path_of_flow(scenario, i), piece));
  }
  return change;
}

}  // namespace

std::vector<Change> changes_to_try(const VariantRunner& runner, const reports::Cell& cell) {
  const Protocol& protocol = runner.as_written().protocols[0];
  const Json source = Json::parse(runner.source());
  const Json& entry = source["transports"][runner.transport()];
  const std::string prefix = "transports." + step_to(protocol.name, runner.transport()) + ".";
  std::vector<Change> changes;
  const auto add = [&](const Change& change) {
    if (!change.empty() && std::ranges::count(changes, change) == 0) changes.push_back(change);
  };
  add(split_refused_flows(runner.as_written(), cell.tally));
  for (const reports::Finding& finding : cell.findings) {
    const Change advised = finding.set.value_or(Change());
    // The network is not the engineer's to change.
    if (std::ranges::all_of(advised, [&](const std::string& setting) {
          return setting.starts_with(prefix) || setting.starts_with("traffic.") ||
                 setting.starts_with("game.") ||
                 setting.find(".socket_buffer=") != std::string::npos;
        }))
      add(advised);
  }
  if (const auto& game = runner.as_written().game) {
    for (const KeyValues& key : game->values) {
      for (const auto& choice : key.worth_trying)
        add({assignment(key.path, Json::parse(choice.value))});
    }
  }
  for (const Json& remedy : remedies_for(source, entry, protocol, cell.tally.wire))
    add(spell_out(remedy, entry, transport_type(protocol.type), prefix));
  std::ranges::for_each(changes_to_the_game(runner.as_written(), prefix), add);
  return changes;
}

bool changes_game(const Change& change) {
  return std::ranges::any_of(
      change, [](const std::string& each) { return !each.starts_with("transports."); });
}

bool overlap(const Change& a, const Change& b) {
  const auto key_of = [](const std::string& setting) {
    return setting.substr(0, setting.find('=')) + ".";
  };
  return std::ranges::any_of(a, [&](const std::string& one) {
    return std::ranges::any_of(b, [&](const std::string& other) {
      return key_of(one).starts_with(key_of(other)) || key_of(other).starts_with(key_of(one));
    });
  });
}

}  // namespace squall::sim
