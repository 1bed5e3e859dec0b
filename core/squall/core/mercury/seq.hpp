#pragma once

#include <cstdint>

namespace squall::mercury {

/// A packet's sequence number: 28 bits, wrapping.
class Seq {
 public:
  static constexpr std::uint32_t mask = (1U << 28U) - 1;

  constexpr Seq() = default;
  constexpr explicit Seq(std::uint32_t value) : value_(value & mask) {}

  [[nodiscard]] constexpr std::uint32_t value() const { return value_; }
  [[nodiscard]] constexpr bool before(Seq other) const { return *this - other > (mask + 1) / 2; }
  /// How many steps forward lead from `other` to here.
  constexpr std::uint32_t operator-(Seq other) const { return (value_ - other.value_) & mask; }
  constexpr Seq operator+(std::size_t steps) const {
    return Seq(value_ + static_cast<std::uint32_t>(steps));
  }
  [[nodiscard]] constexpr Seq previous() const { return Seq(value_ - 1); }
  constexpr bool operator==(const Seq&) const = default;

 private:
  std::uint32_t value_ = 0;
};

}  // namespace squall::mercury
