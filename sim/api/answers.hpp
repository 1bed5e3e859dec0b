// What the commands share.
#pragma once

#include "squall/sim/api/api.hpp"

namespace squall::sim::api {

/// How a command makes its page of this study again.
reports::Recipe recipe_for(const std::string& command, const Study& study,
                           const std::string& flags = "");
/// Its text gives replays by the paths that the user typed.
Answer answer_of(const Study& study, reports::Result result);

/// The cell must be one of the study's.
/// A command that fits the terminal, and still pastes as one.
std::string in_lines(std::string_view command);
const CellPlan& plan_of(const Study& study, const reports::Cell& cell);

}  // namespace squall::sim::api
