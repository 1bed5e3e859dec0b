// One run of the user's own programs. They take the place of the hosts, the transports and the game
// of a `Simulation`, on the same scheduler and network, and are judged by what can be seen of them.
#pragma once

#include "squall/sim/engine/simulation.hpp"

namespace squall::sim {

/// Only within the work of the protocol's `Isolator`. Throws `BadInput`.
reports::Tally play_programs(const RunSpec& spec, const ProgramPlan& plan, const Hooks& hooks);

}  // namespace squall::sim
