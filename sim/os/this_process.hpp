#pragma once

#include "squall/sim/base/interrupt.hpp"

namespace squall::sim {

/// From now on, SIGINT and SIGTERM only make the test true. A second one ends the process, unless
/// it comes too soon after the first to be a separate request.
StopTest catch_interrupts();

/// The cores that this process may use.
unsigned available_cores();

}  // namespace squall::sim
