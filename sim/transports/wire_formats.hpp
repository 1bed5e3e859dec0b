#pragma once

#include "squall/sim/monitor/wire_monitor.hpp"

// Readers for `WireFormat`. They are given undamaged datagrams from our own ends.
namespace squall::sim {

void read_kcp(Bytes datagram, WireMonitor& monitor);
void read_session(Bytes datagram, WireMonitor& monitor);
void read_mercury(Bytes datagram, WireMonitor& monitor);
/// For ends that may piggyback, which frees the window before the carrier's last fragment shows it.
void read_piggybacking_mercury(Bytes datagram, WireMonitor& monitor);
void read_tcp(Bytes datagram, WireMonitor& monitor);
void read_enet(Bytes datagram, WireMonitor& monitor);

std::string describe_kcp(Bytes datagram);
std::string describe_session(Bytes datagram);
std::string describe_mercury(Bytes datagram);
std::string describe_tcp(Bytes datagram);
std::string describe_enet(Bytes datagram);

}  // namespace squall::sim
