#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// What one run is of. The scenario and the protocol must outlive whatever is made from it.
struct RunSpec {
  RunSpec(const Scenario& of, const Protocol& on, std::uint64_t from,
          std::optional<ClientRange> only = {})
      : scenario(of),
        protocol(on),
        seed(from),
        clients(only.value_or(ClientRange{0, of.clients()})) {}

  [[nodiscard]] Time drain_ends() const { return scenario.drain_ends(); }
  /// That of the transport's timers.
  [[nodiscard]] Duration tick_on(const Computer& computer) const {
    return protocol.own_tick.value_or(computer.tick);
  }
  [[nodiscard]] Duration longest_tick() const {
    return protocol.own_tick.value_or(std::ranges::max(scenario.ticks().longest));
  }
  [[nodiscard]] std::uint64_t seed_of_end(std::uint32_t client, Direction sends) const {
    return Random(seed).named("transport").numbered(client).numbered(sends).bits();
  }
  /// When a client's program started, or one of the server's instances.
  [[nodiscard]] Time start_of(Direction sends, std::uint32_t number) const {
    Random random = Random(seed).named(sends == up ? "client" : "server").numbered(number);
    return -scenario.head_start[sends].value_or(
        scenario.time_to_join() + Duration(random.between(1, longest_head_start.count())));
  }
  [[nodiscard]] Time start_of_end(std::uint32_t client, Direction sends) const {
    return start_of(sends, sends == up ? client : client % scenario.server.instances);
  }
  /// The most that a game would give the transport at once.
  [[nodiscard]] std::uint32_t largest_message_of(const Flow& flow) const {
    const Advice& advice = protocol.guidance.advice[flow.direction];
    const std::size_t unreliable = advice.largest_bare_message.value_or(advice.largest_in_datagram);
    return static_cast<std::uint32_t>(
        std::min({std::size_t{max_message_size}, advice.largest_message,
                  flow.reliability == Reliability::unreliable ? unreliable : SIZE_MAX}));
  }

  const Scenario& scenario;
  const Protocol& protocol;
  std::uint64_t seed;
  ClientRange clients;  ///< The others are left out.
};

}  // namespace squall::sim
