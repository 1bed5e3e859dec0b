// What the type `program` needs of the operating system, and of libraries that a build may lack.
#pragma once

#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Throws `BadInput`, also if it must have a group and has none.
LinePattern compile_pattern(const std::string& text, bool needs_group);
/// Makes a protocol that has `programs` ready to be prepared and run.
void host_programs(Protocol& protocol);

}  // namespace squall::sim
