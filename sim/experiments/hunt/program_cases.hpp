// A hunt of the user's own programs. They bring their traffic, so only the network varies.
#pragma once

#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {

/// `source` is the scenario as it was written, with one transport. Unless it is `harsh`, a case has
/// only faults that a game should get over, and time to do so.
Json draw_program_case(const CaseSeed& case_seed, const Json& source, const Scenario& scenario,
                       bool harsh);

Json shrink_program_case(const HuntTarget& target, Json failing,
                         const std::function<void()>& progress);

/// Each thing that a shrunk case does to its programs, in words.
std::vector<std::string> faults_in(const Json& shrunk);

}  // namespace squall::sim
