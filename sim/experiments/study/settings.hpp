#pragma once

#include "squall/reports/result/result.hpp"
#include "squall/sim/base/document.hpp"

namespace squall::sim {

/// Applies each KEY=VALUE of `--set`, which beats the file's sweep and any earlier setting. Returns
/// those that a replay has to repeat. Throws `BadInput`.
std::vector<reports::Setting> apply_settings(Json& document,
                                             const std::vector<std::string>& settings);

/// Whether one JSON pointer is another, or lies within it.
bool lies_in(const std::string& inner, const std::string& outer);

}  // namespace squall::sim
