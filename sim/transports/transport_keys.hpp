#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Reads one entry of `transports`, of any registered type.
void declare_transport(const Value& value, const Ticks& ticks, Protocol& protocol);

}  // namespace squall::sim
