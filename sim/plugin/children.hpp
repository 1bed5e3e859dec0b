#pragma once

#include "squall/sim/plugin/dialogue.hpp"

namespace squall::sim::process {

/// As `Protocol::attend`. It takes an idle child of this program, or starts one, and keeps it for
/// later runs unless it fails.
std::optional<Divergence> attend(const Program& program, const std::function<void()>& work,
                                 const Attendance& attendance);

/// Within `work`, its dialogue.
Dialogue& current_dialogue();

}  // namespace squall::sim::process
