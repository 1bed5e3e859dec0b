#include "squall/sim/engine/judge/recoveries.hpp"

#include "squall/core/udp/udp_transport.hpp"

namespace squall::sim {

Recoveries::Recoveries(const WireFormat& format) {
  for (const Direction direction : {up, down}) {
    const Placement placement{.role = direction == up ? Role::server : Role::client};
    // Bare UDP hands up whatever the filters hand it.
    far_ends_[direction] = format.behind_filters(
        std::make_unique<udp::UdpTransport>(udp::largest_datagram, placement), placement);
  }
}

void Recoveries::follow(Direction direction, const Route& route, Bytes datagram,
                        WireMonitor& monitor) {
  far_ends_[direction]->receive(0ns, route, datagram, handed_in_);
  for (const Outbox::Delivery& inner : handed_in_.deliveries())
    monitor.observe_recovered(handed_in_.bytes(inner));
  handed_in_.clear();
}

std::uint64_t Recoveries::false_rebuilds(Direction direction) const {
  std::uint64_t count = 0;
  for (const Counter& counter : far_ends_[direction]->counters())
    if (counter.name == "fec_false_rebuilds") count += counter.value;
  return count;
}

}  // namespace squall::sim
