// A run in a child process writes a record of each happening, and last its tally.
#pragma once

#include <string>

#include "squall/sim/transports/happening.hpp"

namespace squall::sim {

std::string record_of(const Happening& happening);
/// Takes the first off the output, to which its bytes refer. Nothing if the tally is next.
std::optional<Happening> take_happening(std::string_view& output);
/// Gives what follows them. The observer may be null.
std::string_view replay_happenings(std::string_view output, const Observer& observer);

}  // namespace squall::sim
