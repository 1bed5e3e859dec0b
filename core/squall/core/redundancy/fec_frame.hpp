// The FEC filter's datagrams. Numbers are little-endian.
//
//   data:    group (2)  index (1)                     the datagram
//   parity:  group (2)  192 + row (1)  data sent (1)  a parity shard
//
// Parity covers each datagram as a shard: its length (2), its fingerprint (4) and its bytes.
#pragma once

#include <optional>

#include "squall/core/endian.hpp"
#include "squall/core/redundancy/fingerprint.hpp"

namespace squall::redundancy {

struct FecFrame {
  static constexpr std::size_t max_shards = 64;
  /// Two bits, so that no one flipped bit passes parity off as data.
  static constexpr std::size_t parity_mark = 192;
  static constexpr std::size_t data_header = 3;
  static constexpr std::size_t parity_header = 4;
  static constexpr std::size_t shard_header = 6;

  static std::optional<FecFrame> read(Bytes datagram) {
    ByteReader reader(datagram);
    FecFrame frame{.group = reader.first<std::uint16_t>()};
    const auto place = reader.first<std::uint8_t>();
    frame.is_parity = place >= parity_mark;
    frame.index = place % max_shards;
    reader.require(frame.is_parity || place < max_shards);
    if (frame.is_parity) frame.data_sent = reader.first<std::uint8_t>();
    frame.body = reader.rest();
    return reader.ok() ? std::optional(frame) : std::nullopt;
  }
  [[nodiscard]] std::size_t header_size() const { return is_parity ? parity_header : data_header; }
  void write_header(std::uint8_t* at) const {
    store_le(at, group);
    at[2] = static_cast<std::uint8_t>(index + (is_parity ? parity_mark : 0));
    if (is_parity) at[3] = static_cast<std::uint8_t>(data_sent);
  }

  std::uint16_t group = 0;
  bool is_parity = false;
  std::size_t index = 0;      ///< Among the group's data, or among its parity.
  std::size_t data_sent = 0;  ///< Known only to parity, as a group may be closed short.
  Bytes body{};
};

inline void write_shard(Bytes datagram, std::uint32_t fingerprint, Buffer& shard) {
  shard.resize(FecFrame::shard_header);
  store_le(shard.data(), static_cast<std::uint16_t>(datagram.size()));
  store_le(&shard[2], fingerprint);
  append(shard, datagram);
}

/// The datagram in a rebuilt shard, unless damaged or forged ones went into it.
inline std::optional<Bytes> read_shard(Bytes shard, std::uint16_t group) {
  ByteReader reader(shard);
  const auto size = reader.first<std::uint16_t>();
  const auto fingerprint = reader.first<std::uint32_t>();
  const Bytes datagram = reader.first_bytes(size);
  return reader.ok() && fingerprint == fingerprint_of(datagram, group) ? std::optional(datagram)
                                                                       : std::nullopt;
}

}  // namespace squall::redundancy
