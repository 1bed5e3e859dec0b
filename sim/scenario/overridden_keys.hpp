#pragma once

#include "squall/sim/keys/keys.hpp"

namespace squall::sim {

/// The paths of the keys of a scenario's `link` that no client meets, as every group replaces them.
/// The document must have been read.
std::vector<std::string> overridden_link_keys(const Json& document);

}  // namespace squall::sim
