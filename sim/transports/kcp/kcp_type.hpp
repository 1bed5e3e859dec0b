#pragma once

#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

TransportType kcp_type();

}  // namespace squall::sim
