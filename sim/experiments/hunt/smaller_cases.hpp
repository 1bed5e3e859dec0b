// Guesses at a smaller case that fails as a given one does.
#pragma once

#include <vector>

#include "squall/sim/base/document.hpp"

namespace squall::sim {

/// The later clients move up.
Json without_client(Json document, std::size_t gone);

/// The first few messages of one flow with one early fault, smallest first. Taking things away does
/// not reach these, as that moves every later datagram from under its fault.
std::vector<Json> tiny_cases(const Json& scripted);

}  // namespace squall::sim
