#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// Leaves a call to the kernel, once it will not wait for the file.
Outcome when_ready(Call& call, const std::shared_ptr<OpenFile>& file, int events,
                   bool may_wait = true);
/// An array of `iovec`.
std::vector<Extent> read_extents(const Call& call, Word address, Word count);
/// Prints the lines that a process has begun.
void flush_lines(ProgramWorld& world, const GuestHost& host, Process& process);

}  // namespace squall::sim::tracing
