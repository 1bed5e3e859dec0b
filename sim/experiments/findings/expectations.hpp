// What a scenario asks of its cells: `expect` and `rank_by`.
#pragma once

#include "squall/sim/scenario/cell_plan.hpp"

namespace squall::sim {

/// Reads the document's `expect` into the cells that each item applies to. Throws `BadInput`.
void attach_expectations(const Json& document, std::vector<CellPlan>& cells);
/// Why the expectation applies to no cell of the document; empty if it does apply.
std::string why_unmatched(const Json& document, const Json& expectation);

/// The path of the figure that decides who leads; empty if the deadlines do.
std::string ranking_of(const Scenario& scenario);
/// Throws `BadInput` if the cell has no such figure.
void check_rank_by(const CellPlan& cell);

/// Fills in the events that the cell went without, and its expectations, from its tally and
/// findings.
void judge_expectations(const CellPlan& plan, reports::Cell& cell);

}  // namespace squall::sim
