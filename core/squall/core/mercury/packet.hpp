#pragma once

#include <optional>

#include "squall/core/endian.hpp"
#include "squall/core/mercury/seq.hpp"
#include "squall/core/outbox.hpp"

namespace squall::mercury {

inline constexpr std::size_t max_packet_size = 1472;
inline constexpr std::size_t flags_size = 2;
inline constexpr std::size_t footer_reserve = 27;
inline constexpr std::size_t max_single_acks = 255;
/// Bounds the memory that reassembly can be made to take.
inline constexpr std::uint32_t max_bundle_packets = 16384;

namespace flag {
inline constexpr std::uint16_t requests = 0x0001;
inline constexpr std::uint16_t piggybacks = 0x0002;
inline constexpr std::uint16_t acks = 0x0004;
inline constexpr std::uint16_t on_channel = 0x0008;
inline constexpr std::uint16_t reliable = 0x0010;
inline constexpr std::uint16_t fragment = 0x0020;
inline constexpr std::uint16_t number = 0x0040;
inline constexpr std::uint16_t indexed = 0x0080;
inline constexpr std::uint16_t checksum = 0x0100;
inline constexpr std::uint16_t create_channel = 0x0200;
inline constexpr std::uint16_t cumulative_ack = 0x0400;
inline constexpr std::uint16_t all = 0x07FF;
}  // namespace flag

struct FragmentRange {
  Seq first;
  Seq last;
  bool operator==(const FragmentRange&) const = default;
};

/// A packet's fields, with views of its bytes. Each footer is present only if its flag is set.
struct Packet {
  std::uint16_t flags = 0;
  std::uint16_t first_request = 0;  ///< From the start of the packet.
  Seq number{};
  Seq cumulative_ack{};
  FragmentRange fragment{};
  std::uint32_t channel = 0;
  std::uint32_t version = 0;
  Bytes body{};
  Bytes acks{};                     ///< Four bytes each.
  Bytes piggybacks{};               ///< Embedded packets with their lengths.
  bool range_is_unwrapped = false;  ///< Its last number is written as 2^28 or more, past a wrap.

  [[nodiscard]] bool has(std::uint16_t which) const { return (flags & which) != 0; }
  [[nodiscard]] std::size_t ack_count() const { return acks.size() / 4; }
  /// In the order read, from the end backwards.
  [[nodiscard]] Seq ack(std::size_t index) const {
    return Seq(load_le<std::uint32_t>(&acks[acks.size() - 4 * (index + 1)]));
  }
  /// Whether a fragment's range is two packets or more, and holds its own number.
  [[nodiscard]] bool has_sound_range() const {
    const std::uint32_t later_packets = fragment.last - fragment.first;
    return later_packets >= 1 && later_packets < max_bundle_packets &&
           number - fragment.first <= later_packets;
  }
  [[nodiscard]] std::uint32_t written_range_end() const {
    return fragment.last.value() + (range_is_unwrapped ? Seq::mask + 1 : 0);
  }
  [[nodiscard]] std::size_t encoded_size() const;
};

/// Writes the packet to `out`, without posting it.
void encode(const Packet& packet, Outbox& out);

enum class Checksum : std::uint8_t { required, optional, unchecked };
/// The original sends two kinds of faulty fragment range: one that is not wrapped, and any at all
/// on a reliable carrier. It resends them until they are acknowledged, so a receiver must take
/// them.
enum class Ranges : std::uint8_t { sound, as_the_original_sends };
/// Nothing if the packet is corrupt. Embedded packets are checked by `unpack_piggybacks`.
std::optional<Packet> decode(Bytes datagram, Checksum checksum, Ranges ranges = Ranges::sound);

/// Replaces `embedded` with the carrier's piggybacks at every depth. False if one is corrupt.
bool unpack_piggybacks(const Packet& carrier, std::vector<Packet>& embedded);

/// What a piggyback adds to its messages and nested piggybacks: flags, number and length.
inline constexpr std::size_t piggyback_overhead = 8;
/// The first one added lies nearest the packet's end, and is read first.
void add_piggyback(Buffer& piggybacks, Seq number, Bytes messages, Bytes nested);

}  // namespace squall::mercury
