#pragma once

#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// How a computer falls short of running everything on time. Several hosts may run on one.
class Machine {
 public:
  /// `stalls` must outlive it. None lasts beyond `sound_from`.
  Machine(std::optional<Delay> lateness, std::span<const Period> stalls, Time sound_from,
          Random random)
      : lateness_(lateness), stalls_(stalls), sound_from_(sound_from), random_(random) {}

  [[nodiscard]] bool is_ideal() const { return !lateness_ && stalls_.empty(); }
  /// The first instant from `time` on at which it is not frozen.
  Time when_running(Time time) { return stalls_.empty() ? time : after_stalls(time); }
  /// When a timer that is set for `due` fires. All that are set for one instant fire together.
  Time when_fired(Time due);
  [[nodiscard]] Duration longest_lateness() const { return longest_lateness_; }

 private:
  Time after_stalls(Time time);

  std::optional<Delay> lateness_;
  std::span<const Period> stalls_;
  Time sound_from_;
  Random random_;
  std::pair<Time, Time> last_stall_{never, never};
  Duration longest_lateness_{};
};

}  // namespace squall::sim
