#pragma once

#include "squall/sim/scenario/computer.hpp"

namespace squall::sim {

/// How a computer falls short of running everything on time. Several hosts may run on one.
class Machine {
 public:
  /// `computer` must outlive it. No stall lasts beyond `sound_from`.
  Machine(const Computer& computer, Time sound_from, Random random)
      : computer_(computer), stalls_(computer.stalls), sound_from_(sound_from), random_(random) {}

  [[nodiscard]] const Computer& computer() const { return computer_; }
  [[nodiscard]] Time sound_from() const { return sound_from_; }
  /// The first instant from `time` on at which it is not frozen.
  Time when_running(Time time) { return stalls_.empty() ? time : after_stalls(time); }
  /// When a timer that is set for `due` fires. All that are set for one instant fire together.
  Time when_fired(Time due);
  [[nodiscard]] Duration longest_lateness() const { return longest_lateness_; }

 private:
  Time after_stalls(Time time);

  const Computer& computer_;
  std::span<const Period> stalls_;
  Time sound_from_;
  Random random_;
  std::pair<Time, Time> last_stall_{never, never};
  Duration longest_lateness_{};
};

}  // namespace squall::sim
