#pragma once

#include <cstdint>

namespace squall::sim {

/// Of a simulation's events.
struct Owner {
  enum : std::uint8_t { landing, thawed_landing, stage, creation, occasion, competitor, reading };
};

}  // namespace squall::sim
