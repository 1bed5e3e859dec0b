#pragma once

#include <map>
#include <string>

#include "squall/sim/transports/happening.hpp"

namespace squall::sim {

struct Transcript {
  std::map<std::string, std::string> files;  ///< Their content, by their names.
  std::string dumped_program;                ///< The path of the one that left a core.
};

/// Gives each program a log of what it prints, with the times, and a core if it leaves one.
Observer write_transcript(Transcript& transcript, std::uint32_t clients);

}  // namespace squall::sim
