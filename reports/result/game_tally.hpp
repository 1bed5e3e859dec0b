// What a scenario's `game` counts, and the figures that follow from it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "squall/reports/result/histogram.hpp"
#include "squall/reports/result/statistics.hpp"

namespace squall::reports {

struct LockstepTally {
  static void members(auto visit) {
    visit("turns_played", &LockstepTally::turns_played);
    visit("turns_allowed", &LockstepTally::turns_allowed);
    visit("stalls", &LockstepTally::stalls);
    visit("longest_stall_us", &LockstepTally::longest_stall_us);
    visit("delayed_turns", &LockstepTally::delayed_turns);
    visit("inputs_due", &LockstepTally::inputs_due);
    visit("late_inputs", &LockstepTally::late_inputs);
  }
  std::uint64_t turns_played = 0;
  std::uint64_t turns_allowed = 0;
  std::uint64_t stalls = 0;
  std::uint64_t longest_stall_us = 0;
  std::uint64_t delayed_turns = 0;  ///< Those whose last input was one of these players'.
  std::uint64_t inputs_due = 0;
  std::uint64_t late_inputs = 0;
};

/// Of both peers of each match.
struct RollbackTally {
  static void members(auto visit) {
    visit("input_delay", &RollbackTally::input_delay);
    visit("by_depth", &RollbackTally::by_depth);
    visit("depth_millionths", &RollbackTally::depth_millionths);
    visit("played_frames", &RollbackTally::played_frames);
    visit("stalled_frames", &RollbackTally::stalled_frames);
    visit("skipped_frames", &RollbackTally::skipped_frames);
  }
  [[nodiscard]] std::uint64_t rollbacks(std::size_t deeper_than = 0) const;
  /// Those that were simulated again.
  [[nodiscard]] std::uint64_t frames() const;

  std::int32_t input_delay = 0;  ///< As it was played with.
  std::vector<std::uint64_t> by_depth{};
  Spread depth_millionths{};  ///< The mean of each match that had any.
  std::uint64_t played_frames = 0;
  std::uint64_t stalled_frames = 0;
  std::uint64_t skipped_frames = 0;
};

struct SnapshotTally {
  static void members(auto visit) {
    visit("by_size", &SnapshotTally::by_size);
    visit("full", &SnapshotTally::full);
    visit("starved_us", &SnapshotTally::starved_us);
    visit("input_to_screen", &SnapshotTally::input_to_screen);
  }
  std::map<std::uint64_t, std::uint64_t> by_size;
  std::uint64_t full = 0;
  std::uint64_t starved_us = 0;
  Histogram input_to_screen;
};

/// It has one of the three kinds.
struct GameTally {
  static void members(auto visit) {
    visit("client_us", &GameTally::client_us);
    visit("lockstep", &GameTally::lockstep);
    visit("rollback", &GameTally::rollback);
    visit("snapshots", &GameTally::snapshots);
  }
  std::uint64_t client_us = 0;  ///< The time played, over all clients and runs.
  std::optional<LockstepTally> lockstep{};
  std::optional<RollbackTally> rollback{};
  std::optional<SnapshotTally> snapshots{};
};

void merge(std::optional<GameTally>& into, const GameTally& from);

struct GameFigure {
  std::string path;     ///< Under `game`.
  const char* heading;  ///< Null unless it is a main one, which tables show and the gate compares.
  std::optional<double> value;
};
/// `whole` is that of all groups, if `own` is one group's. The list depends only on that and on the
/// game's rules.
std::vector<GameFigure> figures_of(const GameTally& own, const GameTally* whole = nullptr);

}  // namespace squall::reports
