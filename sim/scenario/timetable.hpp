#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// The phases, stalls and competing flows that begin at `time` or later, each once and in words
/// such as "timeline phase at 90s".
std::vector<std::string> begins_from(const Scenario& scenario, Time time);

}  // namespace squall::sim
