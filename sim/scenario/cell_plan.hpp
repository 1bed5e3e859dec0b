#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

struct Point {
  std::vector<reports::Setting> sweep;
  Scenario scenario;
  /// For each key that has several values, this point's as it was written.
  std::vector<reports::Setting> pins{};
};

/// One transport at one sweep point.
struct CellPlan {
  [[nodiscard]] const Scenario& scenario() const { return point->scenario; }
  [[nodiscard]] const Protocol& protocol() const { return point->scenario.protocols[transport]; }
  /// A cell with nothing counted yet.
  [[nodiscard]] reports::Cell blank() const;

  std::shared_ptr<const Point> point;
  std::size_t transport = 0;
  std::vector<reports::Expectation> expectations{};
};

}  // namespace squall::sim
