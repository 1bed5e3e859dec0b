#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// For `write` and `read` on a UDP socket.
Outcome write_datagram(Call& call, UdpSocket& socket, std::span<const Extent> from);
Outcome read_datagram(Call& call, const std::shared_ptr<OpenFile>& file,
                      std::span<const Extent> into);

}  // namespace squall::sim::tracing
