// Answers as the workbench takes them.
#pragma once

#include "squall/sim/api/api.hpp"

namespace squall::sim::web {

Json reply_with_result(const reports::Result& result);
Json reply_with_scenes(const std::vector<Scene>& scenes);
/// These two have `remedies`, each with a `label` and `settings`.
Json reply_with_explanation(const api::Answer& answer);
Json reply_with_tuning(const api::Answer& answer, std::size_t transport);
Json reply_with_ruling(const reports::Ruling& ruling, const reports::Result& baseline);

}  // namespace squall::sim::web
