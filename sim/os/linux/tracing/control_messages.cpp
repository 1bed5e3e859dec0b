#include "squall/sim/os/linux/tracing/control_messages.hpp"

#include <netinet/in.h>
#include <netinet/udp.h>

#include <cstring>

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

std::size_t segment_size(const UdpSocket& socket, Bytes control) {
  while (control.size() >= CMSG_LEN(sizeof(std::uint16_t))) {
    cmsghdr header{};
    std::memcpy(&header, control.data(), sizeof header);
    if (header.cmsg_level == SOL_UDP && header.cmsg_type == UDP_SEGMENT)
      return load_le<std::uint16_t>(&control[sizeof header]);
    control =
        control.subspan(std::clamp(CMSG_ALIGN(header.cmsg_len), sizeof header, control.size()));
  }
  return static_cast<std::uint16_t>(socket.option(SOL_UDP, UDP_SEGMENT));
}

std::vector<Buffer> control_messages(const UdpSocket& socket, const UdpSocket::Waiting& datagram,
                                     Duration date) {
  constexpr int loopback_interface = 1;
  constexpr int hops = 64;
  std::vector<Buffer> messages;
  const auto add = [&](int level, int option, int type, const auto& value) {
    if (socket.option(level, option) == 0) return;
    const cmsghdr header{CMSG_LEN(sizeof value), level, type};
    Buffer& message = messages.emplace_back(CMSG_SPACE(sizeof value));
    std::memcpy(message.data(), &header, sizeof header);
    std::memcpy(&message[sizeof header], &value, sizeof value);
  };
  add(SOL_SOCKET, SO_TIMESTAMP, SCM_TIMESTAMP, as_timeval(date));
  add(SOL_SOCKET, SO_TIMESTAMPNS, SCM_TIMESTAMPNS, as_timespec(date));
  add(IPPROTO_IPV6, IPV6_RECVPKTINFO, IPV6_PKTINFO,
      in6_pktinfo{std::bit_cast<in6_addr>(datagram.to.ip), loopback_interface});
  if (datagram.to.is_v4()) {
    const in_addr to{htonl(datagram.to.last_word())};
    add(IPPROTO_IP, IP_PKTINFO, IP_PKTINFO, in_pktinfo{loopback_interface, to, to});
    add(IPPROTO_IP, IP_RECVTTL, IP_TTL, hops);
    add(IPPROTO_IP, IP_RECVTOS, IP_TOS, std::uint8_t{0});
  } else {
    add(IPPROTO_IPV6, IPV6_RECVHOPLIMIT, IPV6_HOPLIMIT, hops);
    add(IPPROTO_IPV6, IPV6_RECVTCLASS, IPV6_TCLASS, 0);
  }
  return messages;
}

}  // namespace squall::sim::tracing
