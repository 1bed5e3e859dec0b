// What a scenario's `game` says. Each kind adds two flows of its own, after those of `traffic`.
#pragma once

#include <variant>

#include "squall/reports/result/game_tally.hpp"
#include "squall/sim/base/keys.hpp"

namespace squall::sim {

struct Scenario;

struct LockstepRules {
  double rate = 20;
  std::uint32_t input = 16;
  std::uint32_t input_delay = 2;
  Duration wait = never;  ///< After a turn's first input; `never` to wait for all.
};

struct RollbackRules {
  /// GGPO's header, and what it adds to that for inputs.
  static constexpr std::uint32_t header = 5;
  static constexpr std::uint32_t input_header = 32;

  double rate = 60;
  std::uint32_t input = 4;
  std::uint32_t input_delay = 2;
  std::uint32_t max_rollback = 8;
};

struct SnapshotRules {
  double rate = 30;
  std::uint32_t input = 16;
  std::uint32_t full = 4000;
  std::uint32_t change = 200;
  Duration buffer = 100ms;
};

struct GameRules {
  /// What it adds, on purpose, between a player's input and its showing.
  [[nodiscard]] Duration lag() const;
  /// The path of the figure that it is judged by, unless the scenario names another.
  [[nodiscard]] const char* main_figure() const;
  [[nodiscard]] reports::GameTally blank_tally() const;
  [[nodiscard]] std::uint8_t flow(std::size_t direction) const {
    return static_cast<std::uint8_t>(first_flow + direction);
  }

  std::variant<LockstepRules, RollbackRules, SnapshotRules> kind;
  std::size_t first_flow = 0;  ///< The clients'. The server's is next.
  /// By whole paths. Those worth combining are the lags that `tune` climbs.
  std::vector<KeyValues> values{};
};

/// Call it once the clients, the transports and the traffic are read.
void declare_game(const Value& value, Scenario& scenario);

}  // namespace squall::sim
