#pragma once

#include "squall/reports/result/metric.hpp"

namespace squall::sim {

/// Whether the cell has several flows or groups, so that one could be tuned at another's cost.
bool has_parts(const reports::Cell& cell);

/// How a candidate's cell is worse for some flow or group than the same runs of the transport as
/// written, such as "takes flow events from 100.0% to 62.0% within 100ms"; empty if it is not. What
/// the cell's expectations allow is no harm, nor is any change to the owner of the `tuned` figure.
std::string harm_in(const reports::Cell& cell, const reports::Cell& as_written,
                    const std::optional<reports::Metric>& tuned,
                    const std::vector<reports::Deadline>& deadlines);

}  // namespace squall::sim
