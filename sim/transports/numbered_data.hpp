#pragma once

#include <compare>

#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// One segment or packet of a datagram, by the numbers that its transport gave it.
struct NumberedData {
  /// Numbers are comparable only within one of these.
  struct Sequence {
    Direction direction = up;
    std::uint32_t channel = 0;
    std::uint64_t sent_before_reset = 0;
    auto operator<=>(const Sequence&) const = default;
  };
  [[nodiscard]] bool overlaps(const NumberedData& other) const {
    return sequence == other.sequence && begin < other.end && other.begin < end;
  }

  Sequence sequence;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

}  // namespace squall::sim
