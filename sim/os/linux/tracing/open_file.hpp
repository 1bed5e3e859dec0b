#pragma once

#include <memory>

#include "squall/sim/os/linux/tracing/udp_socket.hpp"

namespace squall::sim::tracing {

/// A deadline that may repeat.
struct Countdown {
  /// How often it has run out since it was last asked.
  std::uint64_t take_expirations(Time now) {
    if (due > now) return 0;
    const std::int64_t count = interval > 0ns ? 1 + (now - due) / interval : 1;
    due = interval > 0ns ? due + count * interval : never;
    return static_cast<std::uint64_t>(count);
  }

  Time due = never;
  Duration interval{};
};

/// A `timerfd`.
struct TimerFile {
  Doorbell bell;
  clockid_t clock;
  Countdown countdown{};
  std::uint64_t expirations = 0;
};

/// What one of a program's file descriptors stands for.
struct OpenFile {
  /// A `plain` one never blocks. A `stream` is a pipe or the like, which the kernel keeps.
  enum class Kind : std::uint8_t { plain, stream, terminal, random, udp, timer };

  /// Those of the `wanted` events that hold, as `poll` gives them.
  [[nodiscard]] int events(int wanted) const;
  [[nodiscard]] bool blocks() const;

  Kind kind = Kind::plain;
  Descriptor copy{};  ///< Only where it can block.
  std::shared_ptr<UdpSocket> socket{};
  std::shared_ptr<TimerFile> timer{};
};

}  // namespace squall::sim::tracing
