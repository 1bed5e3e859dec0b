#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// Hosts start within this before time 0.
inline constexpr Duration longest_head_start = 1s;

/// What one run is of. The scenario and the protocol must outlive whatever is made from it.
struct Cast {
  Cast(const Scenario& of, const Protocol& on, std::uint64_t from,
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

  const Scenario& scenario;
  const Protocol& protocol;
  std::uint64_t seed;
  ClientRange clients;  ///< The others are left out.
};

}  // namespace squall::sim
