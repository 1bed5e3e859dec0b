// A game loop reads its socket until it is empty, so a third of its calls only learn that. Those
// are answered inside the program, where the C library's code for them has a shape that is safe to
// change.
#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// For a `recvmsg` or `recvfrom` that is about to give EAGAIN, as its socket does not block.
void shorten_empty_reads(Call& call, const OpenFile& file);

/// For anything that may change what a descriptor is, or whether it blocks.
void forget_empty_reads(GuestHost& host);

}  // namespace squall::sim::tracing
