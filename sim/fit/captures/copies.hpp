#pragma once

#include "squall/sim/fit/captures/frame.hpp"

namespace squall::sim::captures {

/// Knows one sender's packet when it is seen again, as on both sides of a bridge. A game may well
/// send the same bytes twice, so a copy also needs another vantage or the same IP identification.
class CopyDetector {
 public:
  /// `numbers_packets` is whether the sender's IP identification means anything.
  explicit CopyDetector(bool numbers_packets) : numbers_packets_(numbers_packets) {}

  bool is_copy(const Frame& frame);
  /// How many repeated another at once with no such proof, as IPv6 does on a bridge in cooked v1.
  [[nodiscard]] std::uint64_t suspects() const { return suspects_; }

 private:
  struct Original {
    std::uint64_t fingerprint = 0;
    std::uint64_t vantage = 0;
    Time time{};
  };

  bool numbers_packets_;
  std::uint64_t suspects_ = 0;
  std::vector<Original> recent_ = std::vector<Original>(65536);  ///< By fingerprint.
};

}  // namespace squall::sim::captures
