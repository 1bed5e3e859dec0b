#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::tcp {

/// How long RACK waits for a segment that was overtaken (RFC 8985, 6.2, step 4). It starts at a
/// quarter of the least round trip, and widens by as much in each round that shows a needless
/// resend.
class ReorderWindow {
 public:
  [[nodiscard]] Duration width(Duration min_rtt, Duration smoothed_rtt) const {
    return std::min(std::min(min_rtt, 4 * smoothed_rtt) / 4 * steps_, smoothed_rtt);
  }

  void count_resend() { ++resends_; }
  /// A DSACK. Only one that `blames_reordering` counts, and none beyond the resends, since those
  /// are the network's own copies.
  void take_duplicate(bool blames_reordering) {
    if (++duplicates_ <= resends_ && blames_reordering) was_too_narrow_ = true;
  }
  /// An ACK delivered something that was `sent` then.
  void adapt(Time now, Time sent) {
    constexpr int most_steps = 255;
    constexpr int recoveries_remembered = 16;
    if (was_too_narrow_ && sent >= widened_) {
      steps_ = std::min(steps_ + 1, most_steps);
      recoveries_left_ = recoveries_remembered;
      widened_ = now;
    } else if (recoveries_left_ == 0) {
      steps_ = 1;
    }
    was_too_narrow_ = false;
  }
  /// A recovery that was needed is over.
  void count_recovery() { recoveries_left_ = std::max(recoveries_left_ - 1, 0); }

 private:
  int steps_ = 1;
  int recoveries_left_ = 0;
  bool was_too_narrow_ = false;
  Time widened_ = Time::min();
  std::uint64_t resends_ = 0;
  std::uint64_t duplicates_ = 0;
};

}  // namespace squall::tcp
