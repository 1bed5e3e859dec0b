#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "squall/core/kcp/segment.hpp"

namespace squall::session {

inline constexpr std::uint8_t frame_version = 1;
/// In place of the version, on a frame that holds one unreliable message and nothing of KCP.
inline constexpr std::uint8_t bare_frame_mark = 2;
inline constexpr std::size_t frame_header_size = 7;

/// Fills in the header of a frame that takes up all of `frame`.
inline void write_frame_header(MutableBytes frame, std::uint32_t conv) {
  frame[0] = frame_version;
  store_be(&frame[1], conv);
  store_be(&frame[5], static_cast<std::uint16_t>(frame.size() - frame_header_size));
}

/// A frame that tests whether the peer is really at a new address. It is shorter than any KCP
/// segment, so a peer that does not know it drops it and reads on.
struct PathFrame {
  enum class Kind : std::uint8_t { challenge = 1, answer = 2 };
  static constexpr std::size_t body_size = 9;

  static std::optional<PathFrame> read(std::uint32_t conv, Bytes body) {
    if (body.size() != body_size) return std::nullopt;
    const Kind kind{body[0]};
    if (kind != Kind::challenge && kind != Kind::answer) return std::nullopt;
    return PathFrame{conv, kind, load_be<std::uint64_t>(&body[1])};
  }
  [[nodiscard]] auto encode() const {
    std::array<std::uint8_t, frame_header_size + body_size> frame{};
    write_frame_header(frame, conv);
    frame[frame_header_size] = static_cast<std::uint8_t>(kind);
    store_be(&frame[frame_header_size + 1], token);
    return frame;
  }

  std::uint32_t conv = 0;
  Kind kind = Kind::challenge;
  std::uint64_t token = 0;
};

/// A datagram that is one unreliable message.
struct BareFrame {
  static std::optional<BareFrame> read(Bytes datagram) {
    if (datagram.size() < frame_header_size || datagram[0] != bare_frame_mark ||
        load_be<std::uint16_t>(&datagram[5]) != datagram.size() - frame_header_size)
      return std::nullopt;
    return BareFrame{load_be<std::uint32_t>(&datagram[1]), datagram.subspan(frame_header_size)};
  }
  /// `frame` has room for just the header and the message.
  void write(MutableBytes frame) const {
    write_frame_header(frame, conv);
    frame[0] = bare_frame_mark;
    store_bytes(frame.data() + frame_header_size, message);
  }

  std::uint32_t conv = 0;
  Bytes message;
};

/// Calls `visit(conv, kcp_bytes)` or `visit_path(path_frame)` for each sound frame, and returns how
/// many were dropped.
template <class Visit, class VisitPath>
std::size_t for_each_frame(Bytes datagram, Visit visit, VisitPath visit_path) {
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
    } else if (const auto path = PathFrame::read(conv, inner)) {
      visit_path(*path);
    } else {
      ++dropped;
    }
  } while (!reader.rest().empty());
  return dropped;
}

/// The same, for the frames of KCP alone.
template <class Visit>
std::size_t for_each_frame(Bytes datagram, Visit visit) {
  return for_each_frame(datagram, visit, [](const PathFrame& /*frame*/) {});
}

}  // namespace squall::session
