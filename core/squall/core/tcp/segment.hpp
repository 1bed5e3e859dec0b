#pragma once

#include <array>
#include <optional>

#include "squall/core/outbox.hpp"

namespace squall::tcp {

/// The fixed header and the timestamp option, which every segment has.
inline constexpr std::size_t header_size = 32;
inline constexpr std::size_t max_sack_blocks = 3;
inline constexpr unsigned window_scale = 7;

/// With its padding.
constexpr std::size_t sack_option_size(std::size_t blocks) {
  return blocks == 0 ? 0 : 4 + 8 * blocks;
}

/// The bytes from `begin` up to `end`, in wrapping sequence numbers.
struct Block {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool operator==(const Block&) const = default;
};

struct Segment {
  std::uint32_t sequence = 0;
  std::uint32_t ack = 0;
  std::uint16_t window = 0xFFFF;
  std::uint32_t timestamp = 0;
  std::uint32_t echo = 0;
  std::uint8_t sack_count = 0;
  std::array<Block, max_sack_blocks> sacks{};
  Bytes data{};
  bool more_follows = false;  ///< It has data, but no PSH.

  [[nodiscard]] std::size_t options_size() const { return sack_option_size(sack_count); }
};

/// Writes the segment to `out` as RFC 9293 lays it out, without posting it.
void encode(const Segment& segment, const Route& route, Outbox& out);
/// Nothing if the layout is not that of `encode`. Does not look at the checksum.
std::optional<Segment> decode(Bytes datagram);
bool has_valid_checksum(Bytes datagram, const Route& route);

/// The 64-bit position nearest to `near` whose low half is `wrapped`.
constexpr std::int64_t unwrap(std::uint32_t wrapped, std::int64_t near) {
  return near + wrapped_difference(wrapped, static_cast<std::uint32_t>(near));
}

}  // namespace squall::tcp
