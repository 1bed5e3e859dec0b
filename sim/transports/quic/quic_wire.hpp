// Readers for `WireFormat`.
#pragma once

#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

void read_quic(Bytes datagram, WireMonitor& monitor);
std::string describe_quic(Bytes datagram);

}  // namespace squall::sim
