#pragma once

#include <functional>

#include "squall/sim/fit/link_model.hpp"

namespace squall::sim {

/// A quantile that a delay should have.
struct WantedQuantile {
  double level;
  double ms;
  double slack;  ///< The relative error that counts as one unit of misfit.
};

/// What the knots are fitted to.
struct DelayGoal {
  /// Follows the whole of `sample`, loosely.
  static DelayGoal of(const SortedSample& sample);
  /// The sum of the squares of the errors, given the quantile at each level.
  [[nodiscard]] double misfit(const std::function<double(double)>& quantile) const;

  DelayKnots knots;  ///< The sample's own quantiles, as many as its size supports.
  std::vector<WantedQuantile> wanted;
};

/// How the quantity that was measured is made of one-way delays.
enum class Legs : std::uint8_t { one, two_alike, two_independent };

/// The one-way delay that comes nearest to the goal.
DelayKnots solve_delay(const DelayGoal& goal, Legs legs);

}  // namespace squall::sim
