// `rdtsc` reads the real clock, and `cpuid` tells of instructions that give real random numbers.
// Programs run in modes in which both fault, and are answered here.
#pragma once

#include "squall/sim/os/linux/tracing/tracee.hpp"

namespace squall::sim::tracing {

/// Puts this process in those modes too, for as long as it needs neither instruction. A switch to a
/// program then writes no control register, which in a virtual machine costs more than all the
/// rest.
void match_modes_of_programs();

enum class Instruction : std::uint8_t { other, reads_clock, asks_processor };
/// For a thread that is stopped by SIGSEGV. Steps over any but `other`.
Instruction emulate_instruction(Tracee& thread, Duration uptime);

}  // namespace squall::sim::tracing
