#include "squall/sim/engine/game/event_commands.hpp"

#include "squall/sim/base/stratified.hpp"
#include "squall/sim/scenario/round.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

EventCommands::EventCommands(const RunSpec& spec, Scheduler::Port occasions)
    : spec_(spec), occasions_(occasions), round_(round_of(spec)) {
  for (const Event& event : spec.scenario.events) {
    if (event.happens_to(spec.protocol) && event.at < spec.drain_ends())
      occasions.schedule(event.at, static_cast<std::uint32_t>(next_.size()));
    next_.push_back(event.at);
  }
}

std::vector<Command> EventCommands::commands_for(std::uint32_t event) {
  const Scenario& scenario = spec_.scenario;
  const Event& planned = scenario.events[event];
  const std::uint32_t channels =
      command_type(planned.command.kind).on_channel ? spec_.protocol.channels : 0;
  Command each = planned.command;
  each.serial = ++serial_;
  const bool for_each_channel = each.channel == 0 || channels == 0;
  const std::uint32_t first = for_each_channel ? std::min(channels, 1U) : each.channel;
  const std::uint32_t last = for_each_channel ? channels : each.channel;
  const ClientRange chosen =
      planned.group ? scenario.clients_of(*planned.group) : ClientRange{0, scenario.clients()};

  std::vector<Command> commands;
  for (const std::uint32_t client : round_) {
    if (!chosen.has(client) || !is_in_share(client, planned.share, spec_.seed)) continue;
    each.peer = client;
    for (each.channel = first; each.channel <= last; ++each.channel) commands.push_back(each);
  }
  return commands;
}

void EventCommands::schedule_next(std::uint32_t event) {
  const Duration every = spec_.scenario.events[event].every;
  if (every == never) return;
  next_[event] += every;
  if (next_[event] < spec_.scenario.duration) occasions_.schedule(next_[event], event);
}

}  // namespace squall::sim
