#pragma once

#include "squall/sim/transports/enet/enet_options.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

std::vector<FindingRule> enet_findings();
Advice advise_on_enet(const EnetOptions& end, const EnetOptions& other);

}  // namespace squall::sim
