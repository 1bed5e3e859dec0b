#pragma once

#include "squall/sim/os/linux/tracing/guest_host.hpp"

namespace squall::sim::tracing {

/// Wakes those that wait on a shared futex whose value has changed. That is all that shows of one
/// that another process has mapped elsewhere, or that the kernel has cleared for a thread's end.
void wake_changed_futexes(GuestHost& host);

}  // namespace squall::sim::tracing
