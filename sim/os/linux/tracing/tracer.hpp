// Runs unmodified programs for x86-64 Linux on a virtual clock. A seccomp filter stops a thread in
// each call that could wait, or tell the time, or draw a random number, and ptrace lets us answer
// it. One thread runs at a time, until it waits, so the same inputs give the same run.
#pragma once

#include <memory>

#include "squall/sim/base/programs.hpp"

namespace squall::sim::tracing {

/// For the work of `enclose`, and only once in it. Throws `BadInput`.
std::unique_ptr<Programs> trace_programs(ProgramWorld& world, const ProgramSetup& setup);

}  // namespace squall::sim::tracing
