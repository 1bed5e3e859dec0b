#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/engine/host/machine.hpp"

namespace squall::sim {

/// A socket's receive buffer, and the game loop that reads it. It is first in, first out, so when
/// a datagram will be read is known as soon as it comes.
class Inbox {
 public:
  /// `machine` must outlive it. Its ticks count from `start`.
  Inbox(Machine& machine, Time start) : machine_(machine), start_(start) {}

  /// Whether a computer's socket does more than wait out its stalls.
  static bool is_needed_on(const Computer& computer) {
    return computer.reads != Computer::reads_on_arrival || computer.has_limited_socket();
  }
  [[nodiscard]] bool is_limited() const { return machine_.computer().has_limited_socket(); }
  [[nodiscard]] bool is_read_on_ticks() const {
    return machine_.computer().reads != Computer::reads_on_arrival;
  }

  /// When a datagram that comes now is read, or nothing if there is no room for it.
  std::optional<Time> admit(Time now, std::size_t bytes);
  /// When the game next looks at its socket, whatever is waiting there.
  Time next_look(Time now);

 private:
  struct Waiting {
    Time read;
    std::size_t bytes;
  };
  Time next_turn(Time now);

  Machine& machine_;
  Time start_;
  Time last_turn_ = Time::min();
  std::uint32_t read_in_turn_ = 0;
  Ring<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace squall::sim
