// Readers for `WireFormat`. They are given undamaged datagrams from our own ends.
#pragma once

#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

void read_mercury(Bytes datagram, WireMonitor& monitor);
/// For ends that may piggyback, which frees the window before the carrier's last fragment shows it.
void read_piggybacking_mercury(Bytes datagram, WireMonitor& monitor);
std::string describe_mercury(Bytes datagram);

}  // namespace squall::sim
