// A game's own settings are the same for every transport of a study, so they are tuned around the
// transports' options and not among them.
#pragma once

#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/tune/objective.hpp"

namespace squall::sim {

using GameSettings = std::vector<reports::Setting>;

inline bool is_of_game(std::string_view path) { return path.starts_with("game."); }

/// With the least lag first: those of the `tune` key, or else each lag if an expectation is of the
/// game. Throws `BadInput`.
std::vector<GameSettings> game_settings_to_try(const Study& study, const Overrides& overrides);
Study with_game_settings(const Study& study, Overrides overrides, const GameSettings& settings);

/// The place of the first with which a transport, as written, meets the goal; or else of the
/// nearest. Throws `Interrupted`.
std::size_t first_that_serves(const std::vector<GameSettings>& all, const Study& study,
                              const Overrides& overrides, const Objective& objective,
                              unsigned jobs);

}  // namespace squall::sim
