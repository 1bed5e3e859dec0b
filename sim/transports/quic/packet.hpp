// QUIC's packets and frames, as RFC 9000 and RFC 9221 lay them out. They can be read without keys,
// since the stand-in cipher hides nothing.
#pragma once

#include <array>
#include <optional>

#include "squall/core/endian.hpp"

namespace squall::sim::quic {

/// Each connection ID starts with the number of its session, and ends with four random bytes.
inline constexpr std::size_t id_size = 8;
inline constexpr std::size_t tag_size = 16;
/// The most that goes around a lone DATAGRAM: flags, ID, number, type and length, and the tag.
inline constexpr std::size_t datagram_overhead = 1 + id_size + 4 + 3 + tag_size;

/// Each end sends on unidirectional streams of its own. Stream 0 holds only probes, and the others
/// are the channels.
constexpr std::int64_t stream_id(std::size_t stream, bool is_servers) {
  return static_cast<std::int64_t>(4 * stream) + (is_servers ? 3 : 2);
}
constexpr std::size_t stream_with(std::uint64_t id) { return id / 4; }

inline std::uint64_t read_varint(ByteReader& reader) {
  const auto first = reader.first<std::uint8_t>();
  std::uint64_t value = first & 0x3FU;
  if (first == value) return value;
  for (const std::uint8_t byte : reader.first_bytes((1U << (first >> 6U)) - 1))
    value = value << 8U | byte;
  return value;
}

/// A number below 2^30, in QUIC's variable-length form.
class Varint {
 public:
  explicit Varint(std::size_t value);
  [[nodiscard]] Bytes bytes() const { return Bytes(bytes_).last(size_); }

 private:
  std::array<std::uint8_t, 4> bytes_{};
  std::size_t size_;
};

struct Packet {
  enum class Kind : std::uint8_t { initial, handshake, one_rtt };
  Kind kind = Kind::one_rtt;
  std::uint32_t session = 0;
  std::uint32_t number = 0;  ///< Its low bytes, as sent.
  Bytes frames;
};

/// Takes the next of a datagram's packets. There is none at its end, or at anything unknown.
std::optional<Packet> take_packet(ByteReader& datagram);

struct Frame {
  /// Each level's handshake data and each stream is numbered apart, in a track of its own.
  static constexpr std::uint32_t first_stream_track = 3;

  const char* name = "";
  std::optional<std::uint32_t> track{};  ///< Only of data that is sent again when lost.
  std::uint64_t offset = 0;
  std::size_t length = 0;  ///< Of its data, or of a run of padding.
  std::optional<std::uint64_t> largest_acked{};
  std::uint64_t ack_gaps = 0;
  std::optional<std::uint64_t> error{};  ///< Why the connection is closed.
};

/// As `take_packet`, for the frames of a packet of this kind.
std::optional<Frame> take_frame(ByteReader& frames, Packet::Kind kind);

}  // namespace squall::sim::quic
