#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace squall::kcp {

/// Upstream's arithmetic, including how it wraps when a damaged timestamp gives a huge sample.
struct RttEstimator {
  static constexpr std::uint32_t max_rto = 60000;

  std::int32_t smoothed = 0;
  std::int32_t variation = 0;
  std::uint32_t rto = 200;
  std::uint32_t min_rto = 100;

  void sample(std::int32_t rtt, std::uint32_t interval) {
    const auto wrap = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
    if (smoothed == 0) {
      smoothed = rtt;
      variation = rtt / 2;
    } else {
      const std::int64_t error = std::abs(std::int64_t{rtt} - smoothed);
      variation = wrap((wrap(3 * std::int64_t{variation}) + error) / 4);
      smoothed = std::max(1, wrap(7 * std::int64_t{smoothed} + rtt) / 8);
    }
    const std::uint32_t margin = std::max(interval, 4 * static_cast<std::uint32_t>(variation));
    rto = std::min(std::max(min_rto, static_cast<std::uint32_t>(smoothed) + margin), max_rto);
  }
};

}  // namespace squall::kcp
