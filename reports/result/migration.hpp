// What earlier releases wrote differently. Only the result file uses this.
#pragma once

#include "squall/reports/result/json.hpp"

namespace squall::reports {

/// Brings a cell of a result file up to date, and notes in `cell` what it cannot supply.
void migrate(Json& written, const Json& scenario, Cell& cell);
/// Takes out again what `migrate` estimated, so that a file holds only what was measured.
void drop_estimates(Json& written);

}  // namespace squall::reports
