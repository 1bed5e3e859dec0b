// Bare datagrams: each message is one, with no header, sent at once. It promises nothing, which
// makes it a probe of the link and the floor that no protocol can beat on a link that loses
// nothing.
#pragma once

#include <algorithm>

#include "squall/core/transport.hpp"

namespace squall::udp {

/// What fits in one IPv4 packet.
inline constexpr std::size_t largest_datagram = 65'507;

class UdpTransport final : public Transport {
 public:
  /// A message of more than `mtu` bytes is refused.
  UdpTransport(std::size_t mtu, const Placement& placement) : mtu_(mtu), route_(placement.route) {}

  SendResult send(Time /*now*/, const Message& message, Outbox& out) override {
    if (message.bytes.size() > mtu_) return SendResult::refused;
    out.write(message.bytes);
    out.post(route_);
    return SendResult::accepted;
  }
  void receive(Time /*now*/, const Route& /*route*/, Bytes datagram, Outbox& out) override {
    out.deliver(datagram);
  }
  void tick(Time /*now*/, Outbox& /*out*/) override {}
  [[nodiscard]] Time next_wake() const override { return never; }
  [[nodiscard]] Promises promises() const override {
    Promises promises{.mtu = mtu_};
    promises.by_reliability.fill(
        {.arrives = false, .once = false, .in_order = false, .intact = false});
    return promises;
  }

 private:
  std::size_t mtu_;
  Route route_;
};

}  // namespace squall::udp
