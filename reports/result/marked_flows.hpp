#pragma once

#include "squall/reports/result/tally.hpp"

namespace squall::reports {

/// Programs name their flows as they run, so runs may differ in which they have. This gives a tally
/// of theirs an empty flow, in its place, for each of `names` that it lacks.
void add_marked_flows(Tally& tally, const std::set<std::string>& names);

}  // namespace squall::reports
