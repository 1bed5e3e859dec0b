#pragma once

#include "squall/core/kcp/segment.hpp"

namespace squall::session {

inline constexpr std::uint8_t frame_version = 1;
inline constexpr std::size_t frame_header_size = 7;

/// Fills in the header of a frame that takes up all of `frame`.
inline void write_frame_header(MutableBytes frame, std::uint32_t conv) {
  frame[0] = frame_version;
  store_be(&frame[1], conv);
  store_be(&frame[5], static_cast<std::uint16_t>(frame.size() - frame_header_size));
}

/// Calls `visit(conv, kcp_bytes)` for each sound frame, and returns how many were dropped.
template <class Visit>
std::size_t for_each_frame(Bytes datagram, Visit visit) {
  std::size_t dropped = 0;
  ByteReader reader(datagram);
  do {
    const Bytes header = reader.first_bytes(frame_header_size);
    // Past a header that makes no sense, nothing says where the next frame starts.
    if (header.empty() || header[0] != frame_version) return dropped + 1;
    const auto conv = load_be<std::uint32_t>(&header[1]);
    const Bytes inner = reader.first_bytes(load_be<std::uint16_t>(&header[5]));
    if (!reader.ok()) return dropped + 1;
    if (inner.size() >= kcp::header_size && kcp::conv_of(inner) == conv) {
      visit(conv, inner);
    } else {
      ++dropped;
    }
  } while (!reader.rest().empty());
  return dropped;
}

}  // namespace squall::session
