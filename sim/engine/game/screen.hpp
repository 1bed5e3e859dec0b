#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// A client that plays a `buffer` behind the quickest of its snapshots so far.
class Screen {
 public:
  /// Time from `end` on does not count.
  Screen(Duration buffer, Time end) : buffer_(buffer), end_(end) {}

  /// Takes a snapshot newer than any before, and says when it is shown.
  Time take(Time now, Time created) {
    starved_ += starved_until(now);
    quickest_ = std::min(quickest_, now - created);
    return runs_out_ = std::max(now, created + quickest_ + buffer_);
  }
  /// The moment that it would show, had it enough to play towards.
  [[nodiscard]] Time position(Time now) const { return now - quickest_ - buffer_; }
  /// The time in which it had nothing newer to play towards.
  [[nodiscard]] Duration starved() const { return starved_ + starved_until(end_); }

 private:
  [[nodiscard]] Duration starved_until(Time now) const {
    constexpr Duration longer_than_a_path = 1s;
    const Duration waited = std::max(std::min(now, end_) - runs_out_, 0ns);
    return quickest_ == never && waited <= longer_than_a_path && now < end_ ? 0ns : waited;
  }

  Duration buffer_;
  Time end_;
  Duration quickest_ = never;
  Time runs_out_{};
  Duration starved_{};
};

}  // namespace squall::sim
