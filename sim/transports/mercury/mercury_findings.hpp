#pragma once

#include "squall/core/mercury/channel_options.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

std::vector<FindingRule> mercury_findings();
std::vector<const char*> mercury_warning_ids();

void warn_about_mercury(const mercury::ChannelOptions& end, Duration tick, Protocol& protocol);
Advice advise_on_mercury(const mercury::ChannelOptions& end);

}  // namespace squall::sim
