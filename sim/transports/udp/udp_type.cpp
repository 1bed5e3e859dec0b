#include "squall/sim/transports/udp/udp_type.hpp"

#include "squall/core/udp/udp_transport.hpp"

namespace squall::sim {
namespace {

Builder declare_udp(Keys& /*keys*/, const Ticks& /*ticks*/, Protocol& /*protocol*/) {
  return [](std::size_t overhead, Protocol& built) {
    constexpr std::size_t in_ethernet_frame = 1472;
    const std::size_t mtu = udp::largest_datagram - overhead;
    built.guidance.advice.fill(
        {.largest_message = mtu,
         .largest_in_datagram = in_ethernet_frame - overhead,
         .refusals = "A datagram holds at most " + std::to_string(mtu) + " bytes."});
    built.make = [mtu](const Placement& placement) {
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
