#pragma once

#include "squall/sim/transports/quic/options.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

std::vector<FindingRule> quic_findings();
/// On what `sender` sends to `receiver`. Filters take `overhead` bytes beside their `mtu`.
Advice advise_on_quic(const quic::Options& sender, const quic::Options& receiver,
                      std::size_t overhead);

}  // namespace squall::sim
