#pragma once

#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {

/// A failing case at its smallest.
struct ShrunkCase {
  std::string scenario;  ///< As JSON.
  reports::Violation violation;
  std::string account;  ///< Its size, the settings that it needs, its story and its violation.
};

/// `attempted` is called after each smaller case that is tried.
ShrunkCase shrink_and_tell(const HuntTarget& target, const Json& found,
                           const std::function<void()>& attempted);

}  // namespace squall::sim
