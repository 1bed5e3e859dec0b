#pragma once

#include <map>
#include <string>

#include "squall/sim/transports/happening.hpp"

namespace squall::sim {

/// The content of each file, by its name.
using Transcript = std::map<std::string, std::string>;

/// Gives each program a log of what it prints, with the times, and a core if it leaves one.
Observer write_transcript(Transcript& transcript, std::uint32_t clients);

}  // namespace squall::sim
