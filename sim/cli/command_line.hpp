#pragma once

namespace squall::sim {

/// Gives the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace squall::sim
