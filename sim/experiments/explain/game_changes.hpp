// The cures that lie in the game: how it lays out its flows, and how its loop reads and sends.
#pragma once

#include "squall/sim/experiments/explain/changes.hpp"

namespace squall::sim {

/// `transport` is the start of a path into its one transport, with the dot.
std::vector<Change> changes_to_the_game(const Scenario& scenario, const std::string& transport);

/// What setting a key of a flow or a computer does, as `Value::remedy` has it. {flow} is the flow's
/// name.
const char* words_for_game_key(std::string_view key);

}  // namespace squall::sim
