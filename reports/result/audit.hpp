#pragma once

#include "squall/reports/result/json.hpp"

namespace squall::reports {

/// Throws `BadInput` unless the cell's counts could have come from runs, and the figures `written`
/// in its file are the ones that they give. This finds damage and careless edits, not forgery.
void audit(const Cell& cell, const std::vector<Deadline>& deadlines, const Json& written);

}  // namespace squall::reports
