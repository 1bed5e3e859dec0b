#pragma once

#include <cstdint>
#include <string_view>

namespace squall::sim {

/// Within a few units in the last place, and unlike libm's, the same on every platform.
double portable_log(double x);
double portable_exp(double x);

/// SplitMix64's finaliser: every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// A stream of random numbers. Each consumer takes its own by name, so none moves another's.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  [[nodiscard]] Random named(std::string_view name) const;
  [[nodiscard]] Random numbered(std::uint64_t number) const;

  std::uint64_t bits() { return scramble(state_ += 0x9E3779B97F4A7C15U); }
  /// From 0 up to, but not including, `limit`.
  std::uint64_t below(std::uint64_t limit) {
    return static_cast<std::uint64_t>((__uint128_t{bits()} * limit) >> 64U);
  }
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::uint64_t>(high - low) + 1));
  }
  /// In [0, 1).
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>(bits() >> 11U)) * 0x1p-53;
  }
  bool chance(double share) { return share > 0 && uniform() < share; }
  /// With a mean of 1.
  double exponential() { return -portable_log(1 - uniform()); }
  double normal();

 private:
  std::uint64_t state_;
};

}  // namespace squall::sim
