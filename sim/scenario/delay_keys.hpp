#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/network/delay.hpp"

namespace squall::sim {

void declare_delay(const Value& value, Delay& delay);
/// A delay that is drawn afresh each time.
void declare_lateness(const Value& value, Delay& delay);

}  // namespace squall::sim
