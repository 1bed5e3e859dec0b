#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "squall/sim/base/interrupt.hpp"

namespace squall::sim {

/// Call it first, with the arguments of `main`. Gives them in UTF-8, in which output is taken too.
std::vector<std::string> begin_process(int count, const char* const* words);

/// From now on, Ctrl-C and SIGTERM only make the test true. A second one ends the process, unless
/// it comes too soon after the first to be a separate request.
StopTest catch_interrupts();

/// The cores that this process may use.
unsigned available_cores();

/// Where the bundled scenarios and examples are, found from the program's own place.
std::filesystem::path data_folder();

enum class Output : std::uint8_t { standard, errors };
/// One that takes escape sequences.
bool is_terminal(Output output);

}  // namespace squall::sim
