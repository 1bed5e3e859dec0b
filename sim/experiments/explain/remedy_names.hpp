#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// What arguments for `--set` come to, in plain words, such as "not resending old state".
std::string name_of_change(const std::vector<std::string>& settings, const Scenario& scenario,
                           const Protocol& protocol);

}  // namespace squall::sim
