// The workbench's front on `sim/api`. The page puts files in the present directory, and asks in
// JSON; web/src/messages.ts has the shapes.
#pragma once

#include "squall/sim/api/api.hpp"

namespace squall::sim::web {

/// Gives JSON, which is {"error": ...} for bad input.
std::string serve(std::string_view request, const api::Control& control);

}  // namespace squall::sim::web
