// What is said about a cell once all its runs are in: expectations, and findings in plain words.
#pragma once

#include "squall/sim/experiments/findings/expectations.hpp"

namespace squall::sim {

/// Fills in the cell's skipped events, findings and expectations from its tally.
void analyse(const CellPlan& plan, reports::Cell& cell);

std::vector<reports::Finding> diagnose(const CellPlan& plan, const reports::Cell& cell);

std::vector<std::string> finding_ids();
std::span<const char* const> property_names();

}  // namespace squall::sim
