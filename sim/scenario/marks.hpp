#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// What a chart over time should point out: the events that `protocol` can do, stalls, phases of
/// the timeline, competing flows, and the faults that fall at random.
std::vector<reports::Mark> marks_of(const Scenario& scenario, const Protocol& protocol);

}  // namespace squall::sim
