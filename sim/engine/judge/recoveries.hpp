#pragma once

#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

/// What one connection's filters will recover from copies and parity. It keeps filters of its own,
/// and shows them each datagram that is to get through, as soon as that is known.
class Recoveries {
 public:
  explicit Recoveries(const WireFormat& format);

  /// Call it after `monitor` has observed the datagram.
  void follow(Direction direction, const Route& route, Bytes datagram, WireMonitor& monitor);
  /// Datagrams that parity gave back other than as they were sent. It is shown none that is
  /// damaged.
  [[nodiscard]] std::uint64_t false_rebuilds(Direction direction) const;

 private:
  BothWays<std::unique_ptr<Transport>> far_ends_;
  Outbox handed_in_;
};

}  // namespace squall::sim
