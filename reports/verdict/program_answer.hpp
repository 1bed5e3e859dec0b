#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// What could be seen of a cell's programs, as sentences that each follow a space.
std::string tell_programs(const Cell& cell);

}  // namespace squall::reports
