#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// What a scenario says of a client's computer, or of the server's.
struct Computer {
  static constexpr std::uint32_t reads_on_arrival = 0;
  static constexpr std::uint32_t reads_all = UINT32_MAX;
  static constexpr Duration usual_tick = 10ms;

  /// One that goes by the scenario's tick.
  static Computer with_tick(Duration tick) {
    return {.tick = tick, .ticks_are_frames = tick != usual_tick};
  }
  [[nodiscard]] bool is_punctual() const { return !lateness && stalls.empty(); }
  /// Whether one datagram can keep another waiting, or out.
  [[nodiscard]] bool has_limited_socket() const {
    return (reads != reads_on_arrival && reads != reads_all) || socket_buffer != unlimited_queue;
  }

  Duration tick = usual_tick;
  bool ticks_are_frames = false;  ///< The scenario chose its tick, so that is its game's loop.
  std::optional<Delay> lateness{};
  std::vector<Period> stalls{};
  std::uint32_t reads = reads_on_arrival;  ///< The most datagrams in a tick.
  std::size_t socket_buffer = unlimited_queue;
};

/// Lays the keys over what `computer` already holds.
void declare_computer(Keys& keys, Computer& computer);

}  // namespace squall::sim
