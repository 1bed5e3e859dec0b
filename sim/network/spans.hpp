#pragma once

#include "squall/core/basics.hpp"
#include "squall/sim/base/random.hpp"

namespace squall::sim {

/// The number of the period that `time` lies in, which is negative before 0.
constexpr std::int64_t period_of(Time time, Duration period) {
  return time / period - (time % period < 0ns ? 1 : 0);
}

/// At least a nanosecond.
inline Duration exponential_span(Duration mean, Random& random) {
  return Duration(
      1 + static_cast<std::int64_t>(static_cast<double>(mean.count()) * random.exponential()));
}

/// Time, cut at Poisson instants into spans that each have their own luck. They depend on the seed
/// alone, not on which are looked at, and any is found in a few steps.
class Spans {
 public:
  Spans(const Random& random, Duration mean)
      : cuts_(random), luck_(random.named("luck")), mean_(mean) {}

  [[nodiscard]] Duration mean() const { return mean_; }
  [[nodiscard]] Time begin() const { return begin_; }
  [[nodiscard]] Time end() const { return end_; }
  [[nodiscard]] Random luck() const {
    return luck_.numbered(static_cast<std::uint64_t>(begin_.count()));
  }

  /// Goes to the span that holds `time`.
  void seek(Time time);
  void next();

 private:
  /// Each block of time draws its cuts from a stream of its own.
  [[nodiscard]] Duration block_length() const { return 4 * mean_; }
  void open_block(std::int64_t block);

  Random cuts_;
  Random luck_;
  Duration mean_;
  std::int64_t block_ = 0;
  Random in_block_{0};
  Time begin_ = never;
  Time end_ = never;
};

}  // namespace squall::sim
