#pragma once

#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

TransportType plugin_type();

}  // namespace squall::sim
