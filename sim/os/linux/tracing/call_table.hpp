// Each system call is of one of three kinds. The kernel makes those that can neither wait nor tell
// the time, with no stop. Each family of the others has a file. All the rest are refused.
#pragma once

#include <linux/filter.h>

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

using CallHandler = Outcome (*)(Call&);
using CallFamily = std::vector<std::pair<long, CallHandler>>;

CallFamily datagram_calls();
CallFamily file_calls();
CallFamily futex_calls();
CallFamily machine_calls();
CallFamily poll_calls();
CallFamily signal_calls();
CallFamily socket_calls();
CallFamily time_calls();
CallFamily timer_calls();

Outcome handle(Call& call);
std::string name_of_call(long number);
/// The seccomp program that stops a thread in all but the first kind.
const std::vector<sock_filter>& call_filter();

}  // namespace squall::sim::tracing
