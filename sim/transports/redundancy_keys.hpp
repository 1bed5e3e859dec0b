#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Reads a transport's `filters`.
std::vector<FilterPlan> declare_redundancy(const Value& list);

/// Values of `filters` for `tune` and `explain` to try, as a JSON list. It is empty for a transport
/// that a game cannot put a filter under.
Json filters_worth_trying(const Protocol& protocol);

}  // namespace squall::sim
