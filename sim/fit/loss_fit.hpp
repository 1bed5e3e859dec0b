#pragma once

#include "squall/sim/fit/evidence.hpp"

namespace squall::sim {

/// The loss of each direction, outside outages.
BothWays<double> fit_loss(const Evidence& evidence);

/// The log's outages in a few classes: the dropped and then the held, each longest first.
std::vector<OutageClass> fit_outages(const Evidence& evidence);

/// Brings its figures within what a link accepts.
OutageClass within_limits(OutageClass outage);

}  // namespace squall::sim
