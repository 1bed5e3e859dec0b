#include "squall/sim/cli/commands.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): `run_command_line` catches what Squall throws.
int main(int argc, char** argv) { return squall::sim::run_command_line(argc, argv); }
