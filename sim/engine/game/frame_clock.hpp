#pragma once

#include "squall/sim/engine/game/game_parts.hpp"

namespace squall::sim {

/// The loop of a game at one end. A frame that its machine misses is not made up for.
class FrameClock {
 public:
  /// `phase` is the share of a period after time 0 at which the first frame is due.
  FrameClock(const GameParts& parts, std::uint32_t client, Direction sends, double phase);

  /// Schedules `event` for the next frame, if the run has one.
  void schedule_next(const GameParts& parts, std::uint32_t event);
  /// The number of the frame that was scheduled last, from 0.
  [[nodiscard]] std::uint32_t frame() const { return next_ - 1; }
  /// Whether its frames are the host's ticks.
  [[nodiscard]] bool is_on_ticks() const { return is_on_ticks_; }

 private:
  [[nodiscard]] Time due(std::uint32_t frame) const {
    return start_ + Duration(static_cast<std::int64_t>(frame * period_ns_));
  }

  Machine* machine_;
  Time start_{};
  double period_ns_;
  std::uint32_t next_ = 0;
  bool is_on_ticks_;
};

}  // namespace squall::sim
