#pragma once

#include <array>
#include <string>

#include "squall/core/basics.hpp"

namespace squall::sim::captures {

enum class Framing : std::uint8_t { ethernet, cooked, cooked_v2, loopback, raw_ip };

/// An IPv6 address, or an IPv4 address mapped into one.
using IpAddress = std::array<std::uint8_t, 16>;

struct Endpoint {
  IpAddress host{};
  std::uint16_t port = 0;
  auto operator<=>(const Endpoint&) const = default;
};

std::string to_string(const Endpoint& endpoint);
/// Whether the address is one that the Internet does not route.
bool is_private(const IpAddress& host);

/// What one captured frame holds. All but `kind` and `time` are for UDP alone.
struct Frame {
  enum class Kind : std::uint8_t { udp, later_fragment, tcp, icmp, other, unreadable };
  static constexpr std::size_t kinds = 6;

  Kind kind = Kind::other;
  Time time{};
  Endpoint from{};
  Endpoint to{};
  std::uint32_t size = 0;  ///< Of the whole payload, however little of it was captured.
  Bytes payload{};         ///< What was captured of it.
  bool fragmented = false;
  std::uint16_t ip_id = 0;  ///< IPv4's.
  /// The interface and direction in which it was seen, as far as a cooked header tells.
  std::uint64_t vantage = 0;
};

Frame decode_frame(Framing framing, Bytes bytes);

}  // namespace squall::sim::captures
