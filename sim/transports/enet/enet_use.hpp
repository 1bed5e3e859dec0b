// What the type's keys need of ENet. These are defined only if `has_enet`.
#pragma once

#include "squall/sim/transports/enet/enet_options.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Major, minor and patch. Throws `BadInput` if the library cannot be loaded.
std::array<unsigned, 3> version_of_enet();
Protocol::Factory enet_factory(const BothWays<EnetOptions>& ends);

}  // namespace squall::sim
