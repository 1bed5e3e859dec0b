#include "squall/sim/fit/captures/copies.hpp"

#include <xxhash.h>

namespace squall::sim::captures {

bool CopyDetector::is_copy(const Frame& frame) {
  constexpr Duration longest_forwarding = 100ms;
  constexpr Duration longest_bridging = 100us;
  const std::uint64_t fingerprint = XXH64(frame.payload.data(), frame.payload.size(),
                                          std::uint64_t{frame.size} << 16U | frame.ip_id);
  Original& original = recent_[fingerprint % recent_.size()];
  if (original.fingerprint == fingerprint) {
    const Duration apart = std::chrono::abs(frame.time - original.time);
    if (apart < longest_forwarding && (numbers_packets_ || frame.vantage != original.vantage))
      return true;
    if (apart < longest_bridging && !frame.payload.empty()) ++suspects_;
  }
  original = {fingerprint, frame.vantage, frame.time};
  return false;
}

}  // namespace squall::sim::captures
