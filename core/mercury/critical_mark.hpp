#pragma once

#include "squall/core/mercury/send_window.hpp"

namespace squall::mercury {

/// The last packet that critical messages depend on. They have arrived once it has, and all before.
class CriticalMark {
 public:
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
  void on_piggybacked(Seq number, Seq carrier) {
    if (is_set_ && !last_.before(number)) last_ = carrier;
  }
  void on_acks(const SendWindow& window) {
    if (is_set_ && last_.before(window.oldest())) is_set_ = false;
  }
  void transfer(StateCodec& codec) { codec.fields(is_set_, last_); }

 private:
  Seq last_;
  bool is_set_ = false;
};

}  // namespace squall::mercury
