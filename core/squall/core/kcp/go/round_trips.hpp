#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace squall::kcp::go {

/// Unlike upstream's estimator, it rounds down, and an unusually quick round trip hardly moves the
/// variation.
struct RoundTrips {
  static constexpr std::uint32_t max_rto = 60000;

  std::int32_t smoothed = 0;
  std::int32_t variation = 0;
  std::uint32_t rto = 200;
  std::uint32_t min_rto = 100;

  /// `rtt` is not negative, which keeps every step within 32 bits.
  void sample(std::int32_t rtt, std::uint32_t interval) {
    if (smoothed == 0) {
      smoothed = rtt;
      variation = rtt / 2;
    } else {
      const std::int32_t error = rtt - smoothed;
      smoothed += error >> 3;
      const bool is_unusually_quick = rtt < smoothed - variation;
      variation += (std::abs(error) - variation) >> (is_unusually_quick ? 5 : 2);
    }
    const std::uint32_t margin = std::max(interval, 4 * static_cast<std::uint32_t>(variation));
    rto = std::clamp(static_cast<std::uint32_t>(smoothed) + margin, min_rto, max_rto);
  }
};

}  // namespace squall::kcp::go
