// Readers for `WireFormat`. They are given undamaged datagrams from our own ends.
#pragma once

#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

void read_enet(Bytes datagram, WireMonitor& monitor);
std::string describe_enet(Bytes datagram);

}  // namespace squall::sim
