#include "squall/sim/captures/copies.hpp"

#include <xxhash.h>

namespace squall::sim::captures {

bool CopyDetector::is_copy(const Frame& frame) {
  constexpr Duration longest_forwarding = 100ms;
  const std::uint64_t fingerprint = XXH64(frame.payload.data(), frame.payload.size(),
                                          std::uint64_t{frame.size} << 16U | frame.ip_id);
  Original& original = recent_[fingerprint % recent_.size()];
  if (original.fingerprint == fingerprint &&
      std::chrono::abs(frame.time - original.time) < longest_forwarding &&
      (numbers_packets_ || frame.vantage != original.vantage)) {
    return true;
  }
  original = {fingerprint, frame.vantage, frame.time};
  return false;
}

}  // namespace squall::sim::captures
