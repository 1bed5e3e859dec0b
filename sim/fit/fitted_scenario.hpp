#pragma once

#include "squall/sim/fit/captures/capture.hpp"
#include "squall/sim/fit/fit.hpp"

namespace squall::sim {

/// What a scenario is made of. Each part has the name of its file.
struct FittedParts {
  std::vector<std::pair<std::string, LogFit>> logs;
  std::vector<std::pair<std::string, Capture>> captures;
};

struct FittedScenario {
  std::string text;                  ///< Plain JSON, which has been read back as a study.
  std::vector<std::string> remarks;  ///< Whole sentences on what was made up.
};

/// The transports are those of `starter`, and so is the traffic if there is no capture. Throws
/// `BadInput`.
FittedScenario write_fitted_scenario(const FittedParts& parts, const Json& starter);

}  // namespace squall::sim
