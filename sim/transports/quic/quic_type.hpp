#pragma once

#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

TransportType quic_type();

}  // namespace squall::sim
