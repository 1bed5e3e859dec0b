#include "squall/sim/cli/commands.hpp"

int main(int argc, char** argv) { return squall::sim::run_command_line(argc, argv); }
