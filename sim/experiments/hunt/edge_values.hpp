// Where a case's transport differs from the one that the user wrote.
#pragma once

#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {

/// Each is a JSON pointer into the transport. A list is one value.
std::vector<std::string> edge_values_in(const HuntTarget& target, const Json& document);
/// With that one as the user wrote it.
Json without_edge_value(const HuntTarget& target, Json document, const std::string& pointer);
/// As `--set` would give them: those without which the case has run, and not broken `property`.
std::vector<std::string> needed_edge_values(const HuntTarget& target, const Json& document,
                                            const std::string& property);

}  // namespace squall::sim
