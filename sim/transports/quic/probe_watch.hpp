#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::sim::quic {

/// Tells probes from other packets, since ngtcp2 does not say when its probe timer fires. By RFC
/// 9002 that is a timeout after the last packet that asked for an ACK, doubled for each probe since
/// the last ACK.
class ProbeWatch {
 public:
  [[nodiscard]] bool is_due(Time now, Duration timeout) const {
    constexpr unsigned most_doublings = 20;
    return now - last_asked_ >= timeout * (1U << std::min(probes_, most_doublings));
  }
  void note_probe() { ++probes_; }
  void note_acknowledgement() { probes_ = 0; }
  void note_asking(Time now) { last_asked_ = now; }

  [[nodiscard]] bool is_probing() const { return probes_ > 0; }
  [[nodiscard]] Time last_asked() const { return last_asked_; }

 private:
  Time last_asked_{};
  unsigned probes_ = 0;
};

}  // namespace squall::sim::quic
