#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// Runs one thread until it waits or ends. No other runs meanwhile. Throws `Unresponsive`.
void give_turn(Facilities& facilities, GuestHost& host, Thread& thread);

/// Stops a thread that was `Unresponsive`, and says what it was doing.
std::string tell_of_hang(Stops& stops, Thread& thread, Duration waited);

}  // namespace squall::sim::tracing
