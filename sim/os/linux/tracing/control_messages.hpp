// What goes with a datagram in `sendmsg` and `recvmsg`.
#pragma once

#include "squall/sim/os/linux/tracing/udp_socket.hpp"

namespace squall::sim::tracing {

/// The size of the datagrams that a buffer is to be cut into, or 0.
std::size_t segment_size(const UdpSocket& socket, Bytes control);

/// Those that the socket's options ask for, each with its padding. `date` is when it arrived.
std::vector<Buffer> control_messages(const UdpSocket& socket, const UdpSocket::Waiting& datagram,
                                     Duration date);

}  // namespace squall::sim::tracing
