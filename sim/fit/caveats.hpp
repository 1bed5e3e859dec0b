#pragma once

#include "squall/sim/fit/delay_fit.hpp"

namespace squall::sim {

/// Fewer than this say little of the tail, or of loss.
inline constexpr std::size_t few_probes = 300;

/// Whole sentences on what was assumed in reading this log and in fitting it.
std::vector<std::string> caveats_of(const Evidence& evidence, const DelayFit& delay);

}  // namespace squall::sim
