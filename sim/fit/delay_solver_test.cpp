#include "squall/sim/fit/delay_solver.hpp"

#include <gtest/gtest.h>

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

TEST(DelaySolver, FindsTheDelayWhoseSumWasMeasured) {
  Random random(1);
  std::vector<double> sums(100'000);
  for (double& sum : sums) {
    for (int leg = 0; leg < 2; ++leg) sum += 5 + 20 * random.exponential();
  }
  const DelayGoal goal = DelayGoal::of(SortedSample(sums));
  for (const DelayKnot& knot : solve_delay(goal, Legs::two_independent)) {
    const double truth = 5 - 20 * portable_log(1 - knot.level);
    EXPECT_NEAR(knot.ms, truth, 0.12 * truth) << knot.key;
  }
}

}  // namespace
}  // namespace squall::sim
