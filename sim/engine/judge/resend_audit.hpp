#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/engine/judge/recoveries.hpp"
#include "squall/sim/network/datagram.hpp"

namespace squall::sim {

/// A resend is counted as spurious when it is sent, but the earlier copy may yet find a full socket
/// or a dead address. This reads one connection's datagrams again, each once it is known to have
/// been taken or not, and says how many of those resends were needed after all.
class ResendAudit {
 public:
  /// `format` must outlive it.
  explicit ResendAudit(const WireFormat& format);

  /// `spurious` of its resends have been counted as such.
  void hold(const Datagram& datagram, std::uint32_t spurious);
  void landed(const Arrival& arrival, bool was_taken);
  /// Reads all that it now can. Returns how many resends were wrongly counted.
  std::uint64_t review(Direction direction);
  /// As `WireMonitor::reset`.
  void reset(std::uint32_t channel, const BothWays<std::uint64_t>& sent) {
    monitor_.reset(channel, sent);
  }

 private:
  struct Held {
    std::uint64_t number = 0;
    Route route{};
    Buffer bytes{};
    std::uint32_t spurious = 0;
    std::ptrdiff_t copies_due = 0;  ///< Intact ones, which have yet to land.
    bool was_taken = false;
  };

  WireMonitor monitor_;
  std::optional<Recoveries> recoveries_;
  BothWays<Ring<Held>> held_;
};

}  // namespace squall::sim
