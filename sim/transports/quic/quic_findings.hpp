#pragma once

#include "squall/sim/transports/quic/options.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

std::vector<FindingRule> quic_findings();
/// On what `sender` sends to `receiver`.
Advice advise_on_quic(const quic::Options& sender, const quic::Options& receiver);

}  // namespace squall::sim
