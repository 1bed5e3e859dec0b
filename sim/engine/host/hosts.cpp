#include "squall/sim/engine/host/hosts.hpp"

#include "squall/sim/network/address.hpp"
#include "squall/sim/scenario/round.hpp"

namespace squall::sim {

Hosts::Hosts(const RunSpec& spec, Scheduler& scheduler, bool every_tick)
    : round_(round_of(spec)),
      places_(spec.clients),
      shared_count_(spec.protocol.shared_server ? spec.scenario.server.instances : 0),
      machines_(spec) {
  const Scenario& scenario = spec.scenario;
  const Protocol& protocol = spec.protocol;
  std::vector<Process> instances;
  instances.reserve(scenario.server.instances);
  for (std::uint32_t instance = 0; instance < scenario.server.instances; ++instance)
    instances.push_back(start_process(spec, down, instance));

  const auto add = [&](Direction sends, std::uint32_t client, bool is_shared) {
    const std::uint32_t instance = client % scenario.server.instances;
    const auto [machine, start, inbox] =
        sends == up ? start_process(spec, up, client) : instances[instance];
    const bool is_punctual = machine->computer().is_punctual();
    const Host::Setup setup{
        .alarm = static_cast<std::uint32_t>(hosts_.size()),
        .client = is_shared ? Host::many : client,
        .sends = sends,
        .in_kernel = protocol.own_tick.has_value(),
        .every_tick = every_tick || (protocol.is_serviced_on_each_frame && !is_punctual),
        .has_alarms = protocol.has_alarms,
        .start = start,
        .tick = spec.tick_on(machine->computer()),
        .machine = is_punctual ? nullptr : machine,
        .inbox = inbox};
    const Route route{client_address(client, 0), server_address(instance, protocol.envelope.port)};
    hosts_.emplace_back(protocol.make({sends == up ? Role::client : Role::server,
                                       sends == up ? route : route.reversed(), client, setup.tick,
                                       spec.seed_of_end(client, sends), spec.seed}),
                        scheduler, setup);
  };

  for (std::uint32_t instance = 0; instance < shared_count_; ++instance) add(down, instance, true);
  for (std::uint32_t place = 0; const std::uint32_t client : round_) {
    places_[client] = place++;
    add(up, client, false);
    if (shared_count_ == 0) add(down, client, false);
  }
}

Hosts::Process Hosts::start_process(const RunSpec& spec, Direction sends, std::uint32_t number) {
  Machine& machine = machines_.of(number, sends);
  const Time start = spec.start_of(sends, number);
  return {
      &machine, start,
      Inbox::is_needed_on(machine.computer()) ? &inboxes_.emplace_back(machine, start) : nullptr};
}

reports::Counts Hosts::counters() const {
  reports::Counts counts;
  std::string name;
  for (const Host& host : hosts_) {
    for (const Counter& counter : host.counters())
      reports::add_count(counts, name = counter.name, counter.value);
  }
  return counts;
}

}  // namespace squall::sim
