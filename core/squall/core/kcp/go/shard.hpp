#pragma once

#include <optional>

#include "squall/core/endian.hpp"

namespace squall::kcp::go {

inline constexpr std::size_t max_mtu = 1500;

/// A group of kcp-go's FEC: so many of KCP's datagrams, and then so many of parity.
struct Shards {
  std::uint32_t data = 10;
  std::uint32_t parity = 3;

  [[nodiscard]] std::uint32_t total() const { return data + parity; }
};

/// A datagram under FEC: a 4-byte number, a 2-byte kind, and the body that parity covers. The
/// number, modulo the size of a group, is its place there.
struct Shard {
  /// Where KCP has its own kind, and unlike any of those.
  enum class Kind : std::uint8_t { data = 0xF1, parity = 0xF2 };
  static constexpr std::size_t header_size = 6;
  /// The body of data starts with its own length, as a rebuilt one comes with padding.
  static constexpr std::size_t length_size = 2;
  static constexpr std::size_t overhead = header_size + length_size;

  /// Nothing if the datagram is not under FEC.
  static std::optional<Shard> read(Bytes datagram) {
    if (datagram.size() < overhead) return std::nullopt;
    const Kind kind{datagram[4]};
    if ((kind != Kind::data && kind != Kind::parity) || datagram[5] != 0) return std::nullopt;
    return Shard{load_le<std::uint32_t>(datagram.data()), kind, datagram.subspan(header_size)};
  }

  std::uint32_t number = 0;
  Kind kind = Kind::data;
  Bytes body;
};

/// KCP's own bytes in a datagram that may be under FEC. Parity has none.
inline Bytes segments_in(Bytes datagram) {
  const auto shard = Shard::read(datagram);
  if (!shard) return datagram;
  return shard->kind == Shard::Kind::data ? shard->body.subspan(Shard::length_size) : Bytes();
}

}  // namespace squall::kcp::go
