#pragma once

#include "squall/sim/scenario/scenario.hpp"

// What a run may not meet: an outage, a spell, a part of a trace. All follows from the scenario.
namespace squall::sim {

/// The runs that meet each such thing often enough to measure it well.
std::uint64_t ample_runs(const Scenario& scenario);
/// What the scenario's own runs may miss.
reports::Sampling sampling_of(const Scenario& scenario);

}  // namespace squall::sim
