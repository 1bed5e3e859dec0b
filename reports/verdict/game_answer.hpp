#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// How the cell's `game` went, in a sentence or two, each after a space. Empty if it has none.
std::string tell_game(const Cell& cell);

}  // namespace squall::reports
