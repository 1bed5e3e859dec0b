// What the short and the whole telling of an explanation share.
#pragma once

#include "squall/sim/experiments/explain/explain.hpp"

namespace squall::sim {

/// Whether its floor is visibly better than it is.
bool has_room(const Explanation& explanation);
/// In bandwidth, such as "+3%".
std::string cost_of(const Explanation& explanation, const Remedy& remedy);
std::string tell_no_remedy(const Explanation& explanation);
/// Empty unless what the figure hides is grave.
std::string tell_blind_spot(const Explanation& explanation);

}  // namespace squall::sim
