#pragma once

#include "squall/sim/scenario/run_spec.hpp"

namespace squall::sim {

/// The order in which the clients of a run are served, where several are at one instant. Each has
/// the same chance of any place, and each group is spread over the whole round.
std::vector<std::uint32_t> round_of(const RunSpec& spec);

}  // namespace squall::sim
