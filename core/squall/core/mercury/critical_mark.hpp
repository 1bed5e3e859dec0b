#pragma once

#include <utility>

#include "squall/core/mercury/send_window.hpp"

namespace squall::mercury {

/// The last packet that critical messages depend on. They have arrived once it has, and all before.
class CriticalMark {
 public:
  explicit CriticalMark(Quirks quirks = {}) : clears_early_(quirks.has(Trap::mark_clears_early)) {}

  [[nodiscard]] bool is_set() const { return is_set_; }
  [[nodiscard]] bool lies_within(const SendWindow& window) const {
    return last_ - window.oldest() < window.next_number() - window.oldest();
  }
  /// The end of the packets on the wire that criticals depend on.
  [[nodiscard]] Seq end_on_wire(const SendWindow& window) const {
    return last_.before(window.next_on_wire()) ? last_ + 1 : window.next_on_wire();
  }

  void set(Seq last) {
    is_set_ = true;
    last_ = last;
  }
  /// These two return whether the mark has cleared too early.
  bool on_piggybacked(Seq number, Seq carrier) {
    if (clears_early_) return number == last_ && std::exchange(is_set_, false);
    if (is_set_ && !last_.before(number)) last_ = carrier;
    return false;
  }
  bool on_acks(const SendWindow& window) {
    if (is_set_ && last_.before(window.oldest())) is_set_ = false;
    return clears_early_ && last_.before(window.next_on_wire()) && !window.is_outstanding(last_) &&
           std::exchange(is_set_, false);
  }
  void transfer(StateCodec& codec) { codec.fields(is_set_, last_); }

 private:
  Seq last_;
  bool is_set_ = false;
  bool clears_early_;
};

}  // namespace squall::mercury
