#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

FilterPlan crc32c_filter();

/// Reads the keys that ask for filters, which every type has.
void declare_filters(Keys& keys, Protocol& protocol);
/// One of those keys, for a type that lists it among its own. A type with a checksum of its own
/// declares `checksum` itself instead.
void declare_checksum(Keys& keys, Protocol& protocol);

std::size_t overhead_of(const std::vector<FilterPlan>& filters);
/// Puts the protocol's filters around its ends, and shows its wire reader through them.
void apply_filters(Protocol& protocol);

}  // namespace squall::sim
