#pragma once

#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

/// Those of KCP, and of the session layer.
std::vector<CommandType> kcp_commands();

}  // namespace squall::sim
