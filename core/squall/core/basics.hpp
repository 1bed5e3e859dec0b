#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "squall/core/portability.hpp"

namespace squall {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
/// An instant, as the time since its clock started.
using Time = Duration;
inline constexpr Time never = Time::max();

using Bytes = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;
using Buffer = std::vector<std::uint8_t>;

struct Address {
  std::uint32_t host = 0;
  std::uint16_t port = 0;
  auto operator<=>(const Address&) const = default;
};

struct Route {
  Address from;
  Address to;
  [[nodiscard]] Route reversed() const { return {to, from}; }
  auto operator<=>(const Route&) const = default;
};

/// The first multiple of `step` at or after `time`, which must not be negative.
constexpr Time round_up(Time time, Duration step) { return (time + step - 1ns) / step * step; }

/// How far `a` lies after `b` on a 32-bit counter that wraps.
constexpr std::int32_t wrapped_difference(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::int32_t>(a - b);
}

}  // namespace squall
