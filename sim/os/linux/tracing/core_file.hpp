#pragma once

#include "squall/sim/os/linux/tracing/threads.hpp"

namespace squall::sim::tracing {

/// An ELF core of a process whose threads are all stopped, in which a debugger shows `first` first.
std::string core_file_of(const Thread& first);

/// Such as "thread Physics of mygame", for a thread that has not been reaped.
std::string name_of_thread(const Thread& thread);
/// The name of the file whose code a stopped thread is in. Empty if it is in none.
std::string file_of_code(const Thread& thread);

}  // namespace squall::sim::tracing
