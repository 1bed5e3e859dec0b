#pragma once

#include "squall/core/basics.hpp"

namespace squall::sim {

/// A number that is due at some time.
struct Appointment {
  [[nodiscard]] bool before(const Appointment& other) const {
    return due != other.due ? due < other.due : wrapped_difference(order, other.order) < 0;
  }
  Time due;
  std::uint32_t order;  ///< In which they were made. It breaks ties.
  std::uint32_t what;
};

}  // namespace squall::sim
