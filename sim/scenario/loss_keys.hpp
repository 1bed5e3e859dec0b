#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

void declare_loss(const Value& value, Loss& loss);
void declare_outage(const Value& value, Outage& outage);

}  // namespace squall::sim
