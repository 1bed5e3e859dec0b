#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// The keys that say when a flow runs, for whom, and how fast its pieces go.
void declare_flow_timing(Keys& keys, const Scenario& scenario, Flow& flow);
/// Checks those keys against the flow's others and the scenario, and works out what follows.
void settle_flow_timing(const Value& value, const Scenario& scenario, Flow& flow);

}  // namespace squall::sim
