#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// Where a socket may send, if a program names this. Otherwise an error, as a negative number.
long read_destination(const Call& call, const UdpSocket& socket, Extent name, SocketAddress& to);
/// Gives it a port, unless it has one.
void bind_to_any_port(const Call& call, UdpSocket& socket);
/// Writes as much as there is room for, and gives the whole size.
socklen_t write_address(const Call& call, const UdpSocket& socket, const SocketAddress& address,
                        Extent name);
/// For any other socket: the error, if what it names is outside the simulation, or else 0.
long refuse_local_name(const Call& call, Extent name);

}  // namespace squall::sim::tracing
