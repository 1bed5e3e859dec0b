#pragma once

#include "squall/sim/network/datagram.hpp"

namespace squall::sim {

class Network;
class Stage;

/// A datagram, or one fragment of it, between two stages.
struct Packet {
  Datagram* datagram;
  Stage* const* next;  ///< The rest of its path, which ends in a null.
  Time at;             ///< When it gets there.
  std::size_t size;    ///< With its headers.
};

/// One step of a path. Any number of paths may share it, as a packet knows its own way on.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  /// Has the network `pass` the packet or `drop` it; or keeps a copy, to do so when woken. A stage
  /// whose answer no later packet can change gives it at once, with `at` moved on, which spares an
  /// event. So `at` may lie ahead of the clock, but it never goes back along one path.
  virtual void take(Packet& packet, Network& network) = 0;
  /// Follows `Network::wake_at`.
  virtual void wake(Network& /*network*/) {}
  /// Whether it holds a packet, or is yet to be woken.
  [[nodiscard]] virtual bool is_busy() const { return false; }
};

}  // namespace squall::sim
