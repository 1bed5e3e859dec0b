#pragma once

#include "squall/sim/engine/host/machine.hpp"
#include "squall/sim/scenario/per_client.hpp"
#include "squall/sim/scenario/run_spec.hpp"

namespace squall::sim {

/// The server's machine, and each client's.
class Machines {
 public:
  explicit Machines(const RunSpec& spec)
      : server_(spec.scenario.server.computer, spec.drain_ends(),
                Random(spec.seed).named("lateness")),
        clients_(spec.clients,
                 [&](std::uint32_t client) {
                   return Machine(group_with(spec.scenario, client).computer, spec.drain_ends(),
                                  Random(spec.seed).named("client lateness").numbered(client));
                 }),
        clients_stall_(std::ranges::any_of(spec.scenario.groups, [](const Group& group) {
          return !group.computer.stalls.empty();
        })) {}

  /// That of the end which sends in this direction.
  Machine& of(std::uint32_t client, Direction sends) {
    return sends == up ? clients_[client] : server_;
  }
  /// As `Machine::when_running`, but it spares a crowd's machines a visit where none can stall.
  Time when_running(std::uint32_t client, Direction sends, Time time) {
    return sends == up && !clients_stall_ ? time : of(client, sends).when_running(time);
  }
  /// The most that a tick has been late so far, at either end of a client's connection.
  [[nodiscard]] Duration longest_lateness(std::uint32_t client) const {
    return std::max(server_.longest_lateness(), clients_[client].longest_lateness());
  }

 private:
  Machine server_;
  PerClient<Machine> clients_;
  bool clients_stall_;
};

}  // namespace squall::sim
