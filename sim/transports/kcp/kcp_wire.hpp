// Readers for `WireFormat`. They are given undamaged datagrams from our own ends.
#pragma once

#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

void read_kcp(Bytes datagram, WireMonitor& monitor);
void read_session(Bytes datagram, WireMonitor& monitor);
void read_kcp2k(Bytes datagram, WireMonitor& monitor);
void read_kcp_shard(Bytes datagram, WireMonitor& monitor);
std::string describe_kcp_shard(Bytes datagram);
std::string describe_kcp2k(Bytes datagram);
std::string describe_kcp(Bytes datagram);
std::string describe_session(Bytes datagram);

}  // namespace squall::sim
