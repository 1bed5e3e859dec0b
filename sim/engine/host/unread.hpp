#pragma once

#include "squall/core/outbox.hpp"
#include "squall/core/ring.hpp"

namespace squall::sim {

/// What a transport in the kernel has handed up, and the game has yet to read.
class Unread {
 public:
  struct Piece {
    std::uint32_t channel = 0;
    Time sent{};  ///< When the datagram that brought it was.
    Buffer bytes{};
  };

  /// Returns when it is read: at `look`, but never before what came earlier.
  Time keep(Time look, std::uint32_t channel, Time sent, Bytes bytes) {
    Piece& piece = pieces_.extend();
    piece.channel = channel;
    piece.sent = sent;
    piece.bytes.assign(bytes.begin(), bytes.end());
    return last_read_ = std::max(last_read_, look);
  }
  /// Valid until the next `keep`.
  const Piece& take() {
    const Piece& piece = pieces_.front();
    pieces_.pop_front();
    return piece;
  }

 private:
  Ring<Piece> pieces_;
  Time last_read_ = Time::min();
};

}  // namespace squall::sim
