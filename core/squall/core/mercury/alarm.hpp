#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::mercury {

/// When a channel next needs a tick. It rings once at most in each instant.
class Alarm {
 public:
  /// When a job that runs every `interval`, on ticks, next runs at or after `earliest`.
  static Time next_slot(Time earliest, Duration interval, Duration tick) {
    const Time first_tick = round_up(earliest, tick);
    if (interval <= tick || first_tick == 0ns) return first_tick;
    return round_up(first_tick - tick + 1ns, interval);
  }

  [[nodiscard]] Time wake() const { return wake_; }
  [[nodiscard]] Time soonest(Time now) const { return std::max(now, last_rung_ + 1ns); }

  void set(Time now, Time wake) {
    // A host that is late with a tick still owes it.
    const bool overdue = wake_ < now && wake_ > last_rung_ && wake != never;
    if (!overdue) wake_ = wake;
  }
  /// False if it is too early.
  bool ring(Time now) {
    if (now < wake_) return false;
    last_rung_ = now;
    return true;
  }

 private:
  Time last_rung_ = -1ns;
  Time wake_ = never;
};

}  // namespace squall::mercury
