#include "squall/sim/fit/captures/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "squall/core/endian.hpp"
#include "squall/sim/base/internet.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim::captures {
namespace {

using Kind = Frame::Kind;

constexpr std::array<std::uint8_t, 12> ipv4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

bool is_ipv4(const IpAddress& host) {
  return std::ranges::equal(Bytes(host).first(ipv4_prefix.size()), ipv4_prefix);
}

IpAddress address_of(Bytes bytes) {
  IpAddress host{};
  std::ranges::copy(ipv4_prefix, host.begin());
  std::ranges::copy_backward(bytes, host.end());
  return host;
}

std::uint16_t be16(Bytes bytes, std::size_t at) { return load_be<std::uint16_t>(&bytes[at]); }

/// `room` is what the IP header says is left of the packet. ICMP is never opened, so the datagram
/// that an error quotes is not counted again.
Kind decode_transport(std::uint8_t protocol, Bytes bytes, std::size_t room, Frame& frame) {
  if (protocol == IPPROTO_TCP) return Kind::tcp;
  if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6) return Kind::icmp;
  if (protocol != IPPROTO_UDP) return Kind::other;
  if (bytes.size() < udp_header_size) return Kind::unreadable;
  const std::size_t length = be16(bytes, 4);
  if (length < udp_header_size || (length > room && !frame.fragmented)) return Kind::unreadable;
  frame.from.port = be16(bytes, 0);
  frame.to.port = be16(bytes, 2);
  frame.size = static_cast<std::uint32_t>(length - udp_header_size);
  frame.payload = bytes.first(std::min(length, bytes.size())).subspan(udp_header_size);
  return Kind::udp;
}

Kind decode_ipv4(Bytes bytes, Frame& frame) {
  if (bytes.size() < ip_header_size || bytes[0] >> 4U != 4) return Kind::unreadable;
  const std::size_t header = std::size_t{4} * (bytes[0] & 0xFU);
  // A card that segments packets itself may be handed them with no length.
  const std::size_t total = be16(bytes, 2) == 0 ? SIZE_MAX : be16(bytes, 2);
  if (header < ip_header_size || header > std::min(total, bytes.size())) return Kind::unreadable;
  if ((be16(bytes, 6) & 0x1FFFU) != 0) return Kind::later_fragment;
  frame.fragmented = (be16(bytes, 6) & 0x2000U) != 0;
  frame.ip_id = be16(bytes, 4);
  frame.from.host = address_of(bytes.subspan(12, 4));
  frame.to.host = address_of(bytes.subspan(16, 4));
  return decode_transport(bytes[9], bytes.subspan(header), total - header, frame);
}

/// Nothing, if `type` is not that of an extension header.
std::optional<std::size_t> extension_size(std::uint8_t type, Bytes bytes) {
  const std::size_t length = bytes.size() < 2 ? 0 : bytes[1];
  switch (type) {
    case IPPROTO_HOPOPTS:
    case IPPROTO_ROUTING:
    case IPPROTO_DSTOPTS:
      return 8 * (length + 1);
    case IPPROTO_AH:
      return 4 * (length + 2);
    case IPPROTO_FRAGMENT:
      return 8;
    default:
      return std::nullopt;
  }
}

Kind decode_ipv6(Bytes bytes, Frame& frame) {
  constexpr std::size_t header = 40;
  if (bytes.size() < header || bytes[0] >> 4U != 6) return Kind::unreadable;
  frame.from.host = address_of(bytes.subspan(8, 16));
  frame.to.host = address_of(bytes.subspan(24, 16));
  std::size_t room = be16(bytes, 4);
  std::uint8_t next = bytes[6];
  bytes = bytes.subspan(header);
  while (const auto size = extension_size(next, bytes)) {
    if (*size > std::min(room, bytes.size())) return Kind::unreadable;
    if (next == IPPROTO_FRAGMENT) {
      if (be16(bytes, 2) >> 3U != 0) return Kind::later_fragment;
      frame.fragmented = (bytes[3] & 1U) != 0;
    }
    next = bytes[0];
    bytes = bytes.subspan(*size);
    room -= *size;
  }
  return decode_transport(next, bytes, room, frame);
}

Kind decode_ethertype(std::uint16_t type, Bytes bytes, Frame& frame) {
  constexpr std::array vlan_tags{0x8100, 0x88A8, 0x9100};
  while (std::ranges::count(vlan_tags, type) > 0) {
    if (bytes.size() < 4) return Kind::unreadable;
    type = be16(bytes, 2);
    bytes = bytes.subspan(4);
  }
  if (type == 0x0800) return decode_ipv4(bytes, frame);
  return type == 0x86DD ? decode_ipv6(bytes, frame) : Kind::other;
}

/// The header is an address family, in the byte order and the numbering of the capturing system.
Kind decode_loopback(Bytes bytes, Frame& frame) {
  const std::uint32_t family =
      std::min(load_le<std::uint32_t>(bytes.data()), load_be<std::uint32_t>(bytes.data()));
  if (family == 2) return decode_ipv4(bytes.subspan(4), frame);
  const bool is_ipv6 = family == 24 || family == 28 || family == 30;
  return is_ipv6 ? decode_ipv6(bytes.subspan(4), frame) : Kind::other;
}

Kind decode_link(Framing framing, Bytes bytes, Frame& frame) {
  // No link header is longer, and no IP packet shorter.
  if (bytes.size() < 20) return Kind::unreadable;
  switch (framing) {
    case Framing::ethernet:
      return decode_ethertype(be16(bytes, 12), bytes.subspan(14), frame);
    case Framing::cooked:
      frame.vantage =
          scramble(load_be<std::uint64_t>(&bytes[4])) + load_be<std::uint32_t>(bytes.data());
      return decode_ethertype(be16(bytes, 14), bytes.subspan(16), frame);
    case Framing::cooked_v2:
      frame.vantage = load_be<std::uint64_t>(&bytes[4]);
      return decode_ethertype(be16(bytes, 0), bytes.subspan(20), frame);
    case Framing::loopback:
      return decode_loopback(bytes, frame);
    case Framing::raw_ip:
      break;
  }
  return bytes[0] >> 4U == 6 ? decode_ipv6(bytes, frame) : decode_ipv4(bytes, frame);
}

}  // namespace

std::string to_string(const Endpoint& endpoint) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (is_ipv4(endpoint.host)) {
    inet_ntop(AF_INET, &endpoint.host[ipv4_prefix.size()], text.data(), text.size());
    return fmt::format("{}:{}", text.data(), endpoint.port);
  }
  inet_ntop(AF_INET6, endpoint.host.data(), text.data(), text.size());
  return fmt::format("[{}]:{}", text.data(), endpoint.port);
}

bool is_private(const IpAddress& host) {
  if (!is_ipv4(host)) return host[0] >> 5U != 1;  // Global addresses are 2000::/3.
  const unsigned first = host[12];
  const unsigned second = host[13];
  return first == 10 || first == 127 || (first == 100 && second >> 6U == 1) ||
         (first == 169 && second == 254) || (first == 172 && second >> 4U == 1) ||
         (first == 192 && second == 168);
}

Frame decode_frame(Framing framing, Bytes bytes) {
  Frame frame;
  frame.kind = decode_link(framing, bytes, frame);
  return frame;
}

}  // namespace squall::sim::captures
