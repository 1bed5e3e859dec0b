#pragma once

#include <array>

#include "squall/core/endian.hpp"

namespace squall::sim {

/// An address and a port as a program sees them. One of IPv4 is held as IPv6 maps it.
struct SocketAddress {
  static SocketAddress v4(std::uint32_t host, std::uint16_t port) {
    SocketAddress address{.port = port};
    address.ip[10] = address.ip[11] = 0xFF;
    store_be(&address.ip[12], host);
    return address;
  }

  [[nodiscard]] std::uint32_t last_word() const { return load_be<std::uint32_t>(&ip[12]); }
  [[nodiscard]] bool is_v4() const { return ip == v4(last_word(), port).ip; }
  [[nodiscard]] bool is_any() const { return ip == SocketAddress().ip || ip == v4(0, port).ip; }
  [[nodiscard]] bool is_loopback() const { return is_v4() ? ip[12] == 127 : ip == loopback(0).ip; }
  /// That of its own family.
  [[nodiscard]] SocketAddress loopback(std::uint16_t with_port) const {
    SocketAddress v6{.port = with_port};
    v6.ip[15] = 1;
    return is_v4() ? v4(0x7F000001, with_port) : v6;
  }
  auto operator<=>(const SocketAddress&) const = default;

  std::array<std::uint8_t, 16> ip{};
  std::uint16_t port = 0;
};

}  // namespace squall::sim
