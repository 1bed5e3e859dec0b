// What the type's keys need of ngtcp2. These are defined only if `has_ngtcp2`.
#pragma once

#include "squall/sim/transports/protocol.hpp"
#include "squall/sim/transports/quic/options.hpp"

namespace squall::sim {

/// Such as "1.11.0".
std::string version_of_ngtcp2();
Protocol::Factory quic_factory(const BothWays<quic::Options>& ends);

}  // namespace squall::sim
