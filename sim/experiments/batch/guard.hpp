#pragma once

#include "squall/sim/engine/simulation.hpp"

namespace squall::sim {

enum class Timing : std::uint8_t { simulated, real };

/// Has `play` make a run, such that the user's own code cannot harm this process. If that code
/// crashes or hangs, or on the virtual clock does not repeat itself, the tally has a violation.
reports::Tally run_guarded(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                           const Hooks& hooks, Timing timing,
                           const std::function<reports::Tally(const Hooks&)>& play);

}  // namespace squall::sim
