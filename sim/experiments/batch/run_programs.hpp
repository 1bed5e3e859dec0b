#pragma once

#include "squall/sim/engine/simulation.hpp"

namespace squall::sim {

/// One run of the user's own programs, in an enclosure; and another, to see that they repeat.
reports::Tally run_programs(const RunSpec& spec, const ProgramPlan& plan, const Hooks& hooks);

}  // namespace squall::sim
