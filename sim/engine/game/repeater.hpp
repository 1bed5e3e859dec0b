#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/engine/game/offer.hpp"

namespace squall::sim {

/// Both ends of one client's flow whose messages are repeated until acknowledged. Whatever goes the
/// other way acknowledges all that had come when it was made.
class Repeater {
 public:
  /// `largest` bounds a carrier, which then holds the oldest.
  Repeater(std::uint32_t largest, bool needs_own_acks)
      : largest_(largest), needs_own_acks_(needs_own_acks) {}

  /// Its `note` is the serial of the last message that it holds.
  Entry carrier_for(Entry message) {
    unacknowledged_.push_back(message.size);
    message.is_packed = true;
    message.serial = oldest_ + static_cast<std::uint32_t>(unacknowledged_.size()) - 1;
    message.size = unacknowledged_.front();
    std::uint32_t count = 1;
    while (count < unacknowledged_.size() && message.size + unacknowledged_[count] <= largest_)
      message.size += unacknowledged_[count++];
    message.note = oldest_ + count - 1;
    return message;
  }

  /// True if the receiver must now send an acknowledgement of its own.
  bool note_arrival(Time now, const Entry& message) {
    const bool is_new_carrier = arrivals_.empty() || arrivals_.back().time != now;
    (is_new_carrier ? arrivals_.extend() : arrivals_.back()) = {now, message.serial};
    return is_new_carrier && needs_own_acks_;
  }

  /// The sender has been given something that the receiver `made` then.
  void hear_back(Time made) {
    for (; !arrivals_.empty() && arrivals_.front().time <= made; arrivals_.pop_front()) {
      for (; oldest_ <= arrivals_.front().serial; ++oldest_) unacknowledged_.pop_front();
    }
  }

 private:
  struct Arrived {
    Time time;
    std::uint32_t serial;
  };

  std::uint32_t largest_;
  bool needs_own_acks_;
  std::uint32_t oldest_ = 0;
  Ring<std::uint32_t> unacknowledged_;  ///< Their sizes.
  Ring<Arrived> arrivals_;              ///< Those that the sender has yet to hear of.
};

}  // namespace squall::sim
