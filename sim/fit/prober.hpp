#pragma once

#include "squall/sim/base/document.hpp"
#include "squall/sim/fit/sample.hpp"

namespace squall::sim {

/// Pings a scenario's `link` through the simulator's own network, and gives one run. Throws
/// `Interrupted`.
ProbeRuns ping_link(Json link, Duration interval, std::size_t count);

}  // namespace squall::sim
