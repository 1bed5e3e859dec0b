#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// Programs bring their own messages and their own loop, so keys that describe those would be idle.
void refuse_keys_idle_with_programs(const Value& whole, const Scenario& scenario);

}  // namespace squall::sim
