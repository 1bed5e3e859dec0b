#pragma once

#include "squall/sim/engine/host/inbox.hpp"
#include "squall/sim/network/network.hpp"
#include "squall/sim/scenario/per_client.hpp"

namespace squall::sim {

/// The scenario's computers, as far as a proxy can play them for real programs: it cannot stop
/// one, but it can keep its datagrams waiting. As a stage, it holds what a stalled one sends.
class StandIns final : public Stage {
 public:
  explicit StandIns(const Scenario& scenario) : scenario_(scenario) {
    constexpr Time beyond_any_session = 30 * longest_duration;
    const Random random = Random(scenario.seed).named("lateness");
    for (const Group& group : scenario.groups)
      machines_.emplace_back(group.computer, beyond_any_session, random.numbered(machines_.size()));
    machines_.emplace_back(scenario.server.computer, beyond_any_session, random);
  }

  [[nodiscard]] bool ever_stall() const {
    return std::ranges::any_of(
        machines_, [](const Machine& machine) { return !machine.computer().stalls.empty(); });
  }
  /// That of the end which sends in this direction.
  Machine& machine(std::uint32_t client, Direction sends) {
    return sends == up ? machines_[group_of(scenario_, client)] : machines_.back();
  }
  void take(Packet& packet, Network& network) override {
    const Label& label = packet.datagram->label;
    packet.at = machine(label.client, label.direction).when_running(packet.at);
    network.pass(packet);
  }

 private:
  const Scenario& scenario_;
  std::vector<Machine> machines_;  ///< Each group's, and then the server's.
};

}  // namespace squall::sim
