#pragma once

#include <algorithm>
#include <cstdint>

namespace squall::kcp {

struct CongestionWindow {
  std::uint32_t segments = 0;
  std::uint32_t bytes = 0;
  std::uint32_t threshold = 2;

  void grow(std::uint32_t mss, std::uint32_t peer_window) {
    if (segments >= peer_window) return;
    if (segments < threshold) {
      ++segments;
      bytes += mss;
    } else {
      bytes = std::max(bytes, mss);
      bytes += mss * mss / bytes + mss / 16;
      if (bytes >= (segments + 1) * mss) segments = (bytes + mss - 1) / mss;
    }
    if (segments > peer_window) set(peer_window, mss);
  }
  void after_fast_resend(std::uint32_t in_flight, std::uint32_t fast_threshold, std::uint32_t mss) {
    threshold = std::max(2U, in_flight / 2);
    set(threshold + fast_threshold, mss);
  }
  void after_timeout(std::uint32_t window_before, std::uint32_t mss) {
    threshold = std::max(2U, window_before / 2);
    set(1, mss);
  }
  void set(std::uint32_t count, std::uint32_t mss) {
    segments = count;
    bytes = count * mss;
  }
};

}  // namespace squall::kcp
