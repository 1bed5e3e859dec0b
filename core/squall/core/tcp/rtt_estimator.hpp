#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::tcp {

/// The kernel's timers run on ticks of this length (HZ 250).
inline constexpr Duration jiffy = 4ms;
inline constexpr Duration rto_floor = 200ms;
inline constexpr Duration rto_ceiling = 120s;

/// Linux's variant of RFC 6298: the floor applies to the variation, which decays once a round.
class RttEstimator {
 public:
  void sample(Duration rtt, std::int64_t acknowledged, std::int64_t sent) {
    if (smoothed_ == 0ns) {
      smoothed_ = std::max(rtt, Duration(1us));
      deviation_ = 2 * rtt;
      margin_ = round_peak_ = std::max(deviation_, rto_floor);
      round_end_ = sent;
      return;
    }
    const Duration error = rtt - smoothed_;
    const Duration change = std::chrono::abs(error) - deviation_ / 4;
    smoothed_ = std::max(smoothed_ + error / 8, Duration(1us));
    deviation_ += error < 0ns && change > 0ns ? change / 8 : change;
    round_peak_ = std::max(round_peak_, deviation_);
    margin_ = std::max(margin_, round_peak_);
    if (acknowledged > round_end_) {
      margin_ -= (margin_ - round_peak_) / 4;
      round_end_ = sent;
      round_peak_ = rto_floor;
    }
  }

  /// Zero before the first sample.
  [[nodiscard]] Duration smoothed() const { return smoothed_; }
  [[nodiscard]] Duration rto() const {
    return smoothed_ == 0ns ? 1s : std::min(round_up(smoothed_ + margin_, jiffy), rto_ceiling);
  }

 private:
  Duration smoothed_{};
  Duration deviation_{};  ///< Four times the mean deviation.
  Duration round_peak_{};
  Duration margin_{};
  std::int64_t round_end_ = 0;
};

}  // namespace squall::tcp
