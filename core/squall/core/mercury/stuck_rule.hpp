#pragma once

#include "squall/core/mercury/send_window.hpp"

namespace squall::mercury {

/// Piggybacks let the sender run ahead of the receiver's gap, and a packet beyond the receiver's
/// window is never answered. So after some timeouts in silence the sender is *stuck*: only a
/// carrier, or one of the oldest packets, would help.
class StuckRule {
 public:
  static constexpr std::uint32_t max_unanswered_timeouts = 3;

  /// Counts a timeout, at most one in each `timeout`, and says whether the sender is stuck.
  bool is_stuck_at_timeout(Time now, Duration timeout, const SendWindow& window) {
    if (!window.highest_ack().before(awaited_)) unanswered_timeouts_ = 0;
    if (unanswered_timeouts_ == max_unanswered_timeouts) return true;
    if (unanswered_timeouts_ > 0 && now <= last_timeout_ + timeout) return false;
    ++unanswered_timeouts_;
    last_timeout_ = now;
    awaited_ = window.next_on_wire().previous();
    return false;
  }
  void on_probe(Seq number) { awaited_ = number; }

  static bool may_help(const Unacknowledged& packet, bool is_among_oldest) {
    return is_among_oldest || packet.is_carrier();
  }
  /// Nesting a carrier with nothing to strip would only move it further from the peer's window.
  static bool helps_only_whole(const Unacknowledged& packet) {
    return packet.is_carrier() && packet.cargo.strippable.empty();
  }

 private:
  Seq awaited_;  ///< An ACK of this, or of a later packet, answers the latest timeout.
  std::uint32_t unanswered_timeouts_ = 0;
  Time last_timeout_{};
};

}  // namespace squall::mercury
