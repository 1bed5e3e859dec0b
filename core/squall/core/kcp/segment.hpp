#pragma once

#include "squall/core/endian.hpp"

namespace squall::kcp {

inline constexpr std::uint32_t header_size = 24;

enum class SegmentKind : std::uint8_t { data = 81, ack, window_question, window_answer };

/// Laid out exactly as on the wire.
struct Header {
  std::uint32_t conv = 0;
  SegmentKind kind = SegmentKind::data;
  std::uint8_t fragments_left = 0;
  std::uint16_t window = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t number = 0;
  std::uint32_t expected = 0;
  std::uint32_t length = 0;

  [[nodiscard]] bool has_known_kind() const {
    return kind >= SegmentKind::data && kind <= SegmentKind::window_answer;
  }
  static Header read(const std::uint8_t* at) {
    Header header;
    std::memcpy(&header, at, header_size);
    return header;
  }
  /// Field by field: one wide copy of fields just stored would stall the processor.
  void write(std::uint8_t* at) const {
    store_le(at, conv | std::uint64_t{static_cast<std::uint8_t>(kind)} << 32U |
                     std::uint64_t{fragments_left} << 40U | std::uint64_t{window} << 48U);
    store_le(at + 8, timestamp | std::uint64_t{number} << 32U);
    store_le(at + 16, expected | std::uint64_t{length} << 32U);
  }
};
static_assert(sizeof(Header) == header_size);

/// The values are upstream's return codes.
enum class InputResult : std::int8_t { ok = 0, foreign = -1, truncated = -2, unknown_kind = -3 };

/// The conv of a datagram's first segment, or 0 if it is too short to have one.
inline std::uint32_t conv_of(Bytes datagram) { return ByteReader(datagram).first<std::uint32_t>(); }

/// Calls `visit(header, body)` for each segment, up to the first bad one.
template <class Visit>
InputResult for_each_segment(Bytes datagram, std::uint32_t conv, Visit visit) {
  if (datagram.size() < header_size) return InputResult::foreign;
  while (datagram.size() >= header_size) {
    const Header header = Header::read(datagram.data());
    datagram = datagram.subspan(header_size);
    if (header.conv != conv) return InputResult::foreign;
    if (header.length > datagram.size()) return InputResult::truncated;
    if (!header.has_known_kind()) return InputResult::unknown_kind;
    visit(header, datagram.first(header.length));
    datagram = datagram.subspan(header.length);
  }
  return InputResult::ok;
}

}  // namespace squall::kcp
