#pragma once

#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim {

/// A cell that from its start is given far more than it can deliver is decided in its first
/// seconds, and the rest only costs time and memory. If `plan` is such, this shortens it to them
/// and says so. Throws `Interrupted`.
std::string shorten_if_overloaded(CellPlan& plan, const Study& study, const Overrides& overrides);

}  // namespace squall::sim
