#pragma once

#include "squall/sim/fit/evidence.hpp"

namespace squall::sim {

/// Delay, loss and outages are fitted apart, but on a link they overlap. Where that leaves the
/// whole near the edge of a tolerance, this stretches the parts a little until it is not.
LinkModel polished(LinkModel model, const Evidence& evidence);

}  // namespace squall::sim
