#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// How the cell's `game` went, in a sentence or two, each after a space. Empty if it has none.
std::string tell_game(const Cell& cell);
/// Of the lockstep group that loses most, since a mean hides a player who is shut out.
std::string tell_late_inputs(const Cell& cell);

}  // namespace squall::reports
