#pragma once

#include <string>

#include "squall/core/transport.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// Follows what the link did to one connection, so that a transport cannot blame the link for an
/// ending or a stall of its own making. It cannot know which datagrams mattered, so any doubt goes
/// to the transport.
class Liveness {
 public:
  /// So many unpromised messages in a row, over so long, all lost though the link lost nothing, are
  /// a stall.
  static constexpr std::uint32_t stall_length = 64;
  static constexpr Duration stall_time = 5s;

  /// A delay that is long enough to have a part in a timeout.
  static Duration telling_delay(const BothWays<Promises>& promises) {
    return std::min(promises[up].timeout, promises[down].timeout) / 8;
  }

  /// No host started before this.
  void begin(Time start) { heard_ = {start, start}; }
  /// Something was lost, damaged or held back, or an end was stalled.
  void withheld(Time from, Time until);
  /// An intact datagram.
  void arrived(Direction direction, std::uint64_t number, Time sent, Time now) {
    const Time last_heard = std::max(heard_[up], heard_[down]);
    heard_[direction] = now;
    if (direction == up && sent >= moved_at_ && must_follow_) knows_address_ = true;
    if (direction == down) is_stranded_ = false;
    if (number < newest_[direction]) withheld(sent, now);
    newest_[direction] = std::max(newest_[direction], number);
    if (sent <= trouble_until_) return;
    longest_pause_ = first_through_ == never ? 0ns : std::max(longest_pause_, now - last_heard);
    first_through_ = std::min(first_through_, now);
  }
  /// Only a transport that takes the command `must_follow`.
  void client_moved(Time now, bool must_follow = true);
  /// For a while, what arrives may belong to the session before, which its end does not hear.
  void reconnected(Time now) {
    moved_at_ = now;
    start_afresh();
  }
  /// Sending to a dead address is the transport's own fault, once it has heard from the new one.
  void misdirected(Time now) {
    if (!knows_address_) withheld(now, now);
    is_stranded_ = !must_follow_;
  }
  /// Whether a change of address has cut the client off, and the transport never promised better.
  [[nodiscard]] bool is_stranded() const { return is_stranded_; }

  void accepted_unpromised(Direction direction, Time now) {
    if (now <= trouble_until_) return;
    Streak& streak = unanswered_[direction];
    streak = {streak.count + 1, streak.count == 0 ? now : streak.first, now};
  }
  void delivered(Direction direction, bool was_promised) {
    has_delivered_ = true;
    if (!was_promised) unanswered_[direction].count = 0;
  }
  /// The application has given up what was under way.
  void start_afresh() { unanswered_ = {}; }

  /// Why an end may not end the connection so, though nobody asked it to; empty if it may.
  /// `oldest_missing` is when the oldest undelivered promised message was created, or `never`.
  [[nodiscard]] std::string why_not(Notice::Kind ending, Time now, const Promises& promises,
                                    Time oldest_missing) const;
  /// How many unpromised messages have vanished in a row, if that is a stall; or else 0.
  [[nodiscard]] std::uint64_t stalled(Direction direction) const {
    const auto& [count, first, last] = unanswered_[direction];
    return count >= stall_length && last - first >= stall_time ? count : 0;
  }

 private:
  struct Streak {
    std::uint64_t count = 0;
    Time first{};
    Time last{};
  };
  static constexpr Time long_ago = -never / 4;
  [[nodiscard]] bool has_worked_since(Time now, Duration timeout) const;
  [[nodiscard]] bool explains_timeout(Time now, const Promises& promises,
                                      Time oldest_missing) const;

  BothWays<Time> heard_{-1s, -1s};
  BothWays<std::uint64_t> newest_{};
  Time trouble_until_ = long_ago;
  Time first_through_ = never;  ///< When a datagram first arrived that was sent after that.
  Duration longest_pause_{};    ///< Between arrivals, since then.
  Time moved_at_ = long_ago;
  bool knows_address_ = true;
  bool must_follow_ = true;
  bool is_stranded_ = false;
  bool has_delivered_ = false;
  Time first_trouble_ = never;
  BothWays<Streak> unanswered_{};
};

}  // namespace squall::sim
