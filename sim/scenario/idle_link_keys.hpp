#pragma once

#include "squall/sim/scenario/scenario.hpp"

// The keys of a link that no client would meet.
namespace squall::sim {

/// Refuses those that need a bottleneck or a trace, if the groups that they are for have none.
void refuse_idle_link_keys(const Value& link, std::span<const Group> groups);

/// The paths of the keys in a scenario's `link` that every group's own link replaces.
std::vector<std::string> overridden_link_keys(const Json& document);

}  // namespace squall::sim
