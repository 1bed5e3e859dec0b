#include "squall/sim/transports/udp/udp_type.hpp"

#include "squall/core/udp/udp_transport.hpp"

namespace squall::sim {
namespace {

Builder declare_udp(Keys& /*keys*/, const Ticks& /*ticks*/, Protocol& protocol) {
  protocol.advice.has_mtu_option = false;
  return [](std::size_t overhead, Protocol& built) {
    built.make = [mtu = udp::largest_datagram - overhead](const Placement& placement) {
      return std::make_unique<udp::UdpTransport>(mtu, placement);
    };
  };
}

}  // namespace

TransportType udp_type() {
  return {.name = "udp",
          .summary = "Bare datagrams, which promise nothing: for probes, and as the floor.",
          .declare = declare_udp};
}

}  // namespace squall::sim
