#include "squall/sim/scenario/event_keys.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

std::vector<std::string> command_names(bool only_on_channel = false) {
  std::vector<std::string> names;
  for (const CommandType& type : command_types()) {
    if (type.on_channel || !only_on_channel) names.emplace_back(type.name);
  }
  return names;
}

void check_command_keys(const Value& value, const CommandType& chosen) {
  value.member("channel").require(chosen.on_channel,
                                  "goes only with " + listed(command_names(true), "and"));
  for (const CommandType& other : command_types()) {
    for (const std::string& key : other.keys)
      value.member(key).require(&other == &chosen,
                                fmt::format("goes only with \"{}\"", other.name));
  }
}

}  // namespace

void declare_group_name(const Value& value, const Scenario& scenario,
                        std::optional<std::size_t>& group) {
  std::string name;
  value.name(name);
  std::vector<std::string> names;
  for (const Group& each : scenario.groups) {
    if (lowercase(each.name) == lowercase(name)) group = names.size();
    names.push_back(each.name);
  }
  if (value && !group) value.fail(quote(name) + " is not a group" + suggest(name, names));
}

void declare_event(const Value& value, const Scenario& scenario, Event& event) {
  const std::string channel_help =
      fmt::format("For {}. By default each channel.", listed(command_names(true), "and", '`'));
  std::size_t chosen = 0;
  value.object(
      [&](Keys& keys) {
        keys.required("at", "When it happens.").duration(event.at);
        keys.required("do",
                      "What happens. `switch_address` happens to all; a transport that cannot do "
                      "another is untested.")
            .choice(chosen, command_names());
        keys.optional("every", "Repeats it, until `duration`.").duration(event.every, 1ms);
        keys.optional("channel", channel_help.c_str()).integer(event.command.channel, 1, 65536);
        declare_group_name(
            keys.optional("group", "The name of the group that it happens to. By default all."),
            scenario, event.group);
        keys.usual("share",
                   "The share of those clients that it happens to. Each run chooses them, and the "
                   "same ones for the same share.")
            .share(event.share);
        for (const CommandType& type : command_types()) {
          if (type.declare != nullptr) type.declare(keys, event.command);
        }
      },
      "event");
  if (!value) return;
  const CommandType& type = command_types()[chosen];
  event.command.kind = type.kind;
  event.name = type.name;
  event.effects = type.effects;
  check_command_keys(value, type);
  if (type.finish != nullptr) type.finish(value, event.command, event.effects);
  const std::string why = why_none_can(scenario, event);
  value.member("do").require(why.empty(), why);
  check_channel(value.member("channel"), scenario, event.command.channel);
}

std::string why_none_can(const Scenario& scenario, const Event& event) {
  const CommandType& type = command_type(event.command.kind);
  const auto can = [&](const Protocol& each) { return event.happens_to(each); };
  return std::ranges::any_of(scenario.protocols, can)
             ? ""
             : fmt::format("no transport here can \"{}\"; that takes {}", type.name, type.needs);
}

void check_channel(const Value& value, const Scenario& scenario, std::uint32_t channel) {
  std::uint32_t most = 1;
  for (const Protocol& protocol : scenario.protocols) {
    most = std::max(most, protocol.channels);
    value.require(protocol.channels == 0 || channel <= protocol.channels,
                  fmt::format("{} is beyond the {} \"channels\" of {}", channel, protocol.channels,
                              protocol.name));
  }
  value.require(channel <= most,
                R"(no transport here has "channels"; remove this key, or give one some)");
}

}  // namespace squall::sim
