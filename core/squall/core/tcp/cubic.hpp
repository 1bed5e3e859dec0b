#pragma once

#include "squall/core/basics.hpp"

namespace squall::tcp {

/// The congestion window in segments: slow start, then CUBIC (RFC 9438) with Linux's constants.
class Cubic {
 public:
  static constexpr std::uint32_t initial_window = 10;

  std::uint32_t window = initial_window;
  std::uint32_t threshold = UINT32_MAX;

  void grow(Time now, std::uint32_t acknowledged, Duration min_rtt);
  /// Lowers the threshold after a loss. Bringing the window down to it is the caller's job.
  void on_loss();
  /// After a timeout, the old maximum says nothing.
  void forget();
  /// Time spent idle does not count as growth.
  void skip_idle(Time now, Duration idle) {
    if (epoch_ != never) epoch_ = std::min(now, epoch_ + idle);
  }

 private:
  std::uint32_t acks_per_step(Time now, std::uint32_t acknowledged, Duration min_rtt);

  Time epoch_ = never;
  std::int64_t to_plateau_ms_ = 0;
  std::uint32_t plateau_ = 0;
  std::uint32_t last_maximum_ = 0;
  std::uint32_t reno_window_ = 0;
  std::uint32_t reno_acks_ = 0;
  std::uint32_t acks_ = 0;
};

}  // namespace squall::tcp
