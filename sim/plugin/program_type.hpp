#pragma once

#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

TransportType program_type();

}  // namespace squall::sim
