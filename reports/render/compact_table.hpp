#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// A result's main figures, with a sweep going across; in parts, if that is too wide for a
/// terminal. With it comes a line that says what its signs mean. The result must have a cell.
std::pair<std::vector<Table>, std::string> compact_table(const Result& result);

}  // namespace squall::reports
