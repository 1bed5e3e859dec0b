#include "squall/sim/cli/command_line.hpp"

int main(int argc, char** argv) { return squall::sim::run_command_line(argc, argv); }
