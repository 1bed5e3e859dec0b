#include "squall/sim/host/hosts.hpp"

#include "squall/sim/network/address.hpp"

namespace squall::sim {

Hosts::Hosts(const Cast& cast, Scheduler& scheduler, bool every_tick)
    : server_(cast.scenario.server.lateness, cast.scenario.server.stalls, cast.drain_ends(),
              Random(cast.seed).named("lateness")),
      ends_(cast.clients) {
  const Scenario& scenario = cast.scenario;
  const Protocol& protocol = cast.protocol;
  const auto add = [&](Direction sends, std::uint32_t client, bool is_shared) {
    const std::uint32_t instance = client % scenario.server.instances;
    Random random = sends == up ? Random(cast.seed).named("client").numbered(client)
                                : Random(cast.seed).named("server").numbered(instance);
    const Host::Setup setup{.alarm = static_cast<std::uint32_t>(hosts_.size()),
                            .client = is_shared ? Host::many : client,
                            .sends = sends,
                            .kernel_timers = protocol.own_tick.has_value(),
                            .every_tick = every_tick,
                            .start = -scenario.head_start[sends].value_or(
                                Duration(random.between(1, longest_head_start.count()))),
                            .tick = cast.tick(),
                            .machine = sends == down && !server_.is_ideal() ? &server_ : nullptr};
    const Route route{client_address(client, 0), server_address(instance, protocol.port)};
    hosts_.emplace_back(protocol.make({sends == up ? Role::client : Role::server,
                                       sends == up ? route : route.reversed(), client, setup.tick}),
                        scheduler, setup);
    return setup.alarm;
  };

  for (std::uint32_t instance = 0; protocol.shared_server && instance < scenario.server.instances;
       ++instance)
    add(down, instance, true);
  for (std::uint32_t client = cast.clients.begin; client < cast.clients.end; ++client) {
    ends_[client] = {add(up, client, false), protocol.shared_server
                                                 ? client % scenario.server.instances
                                                 : add(down, client, false)};
  }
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
