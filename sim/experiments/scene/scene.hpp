// One run as one player sees it: what is on the screen at each moment, and each freeze with its
// cause.
#pragma once

#include "squall/sim/engine/game/view.hpp"
#include "squall/sim/scenario/cell_plan.hpp"

namespace squall::sim {

struct Incident {
  enum class Kind : std::uint8_t { freeze, rollback };
  Kind kind = Kind::freeze;
  Time from{};
  Time to{};
  /// What was sent before this cannot have caused it.
  Time since{};
  std::uint32_t count = 0;  ///< Of the frames rolled back, or of the updates that ended a freeze.
  std::string cause{};
};

struct Scene {
  static constexpr Duration longest = 2min;

  std::string transport;
  std::string flow;
  Duration length{};
  std::vector<View> views{};
  std::vector<Incident> incidents{};  ///< In order of time.
};

/// Of the cell's first run, and the first client of a group. It follows the game; or else the flow
/// that is ranked by, or the quickest to the client.
Scene record_scene(const CellPlan& plan, std::size_t group);

}  // namespace squall::sim
