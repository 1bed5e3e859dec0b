#include "squall/reports/result/interval.hpp"

#include <cmath>

#include "squall/reports/result/made_up_test.hpp"

namespace squall::reports {
namespace {

Cell sampled(const std::vector<std::uint64_t>& in_time, double unseen = 0) {
  Cell cell = cell_of("a", in_time);
  cell.tally.groups[0].link.emplace().clients = cell.tally.runs;
  cell.sampling = Sampling{.unseen = {unseen}, .grain_ns = 1};
  return cell;
}

Interval first_interval(const Cell& cell) {
  return interval_of({&cell}, cell.tally.all.within[0]).value_or(Interval{-1, -1});
}

std::string first_text(const Cell& cell) {
  return share_with_interval({&cell}, cell.tally.all.within[0]);
}

TEST(Interval, OfAnOlderResultIsStudentsAsItWasWritten) {
  const Interval interval = first_interval(cell_of("a", {700, 800, 900}));
  EXPECT_NEAR(interval.low, 0.8 - 4.303 * 0.1 / std::sqrt(3), 1e-9);
  EXPECT_EQ(interval.high, 1);
}

TEST(Interval, NeedsTwoRuns) { EXPECT_EQ(first_text(sampled({700})), "70.0%"); }

TEST(Interval, AllowsForWhatNoRunMet) {
  EXPECT_NEAR(first_interval(sampled({1000, 1000, 1000})).low, 1 - 3.0 / 3000, 1e-9);
  EXPECT_NEAR(first_interval(sampled({0, 0, 0})).high, 3.0 / 3000, 1e-9);
  EXPECT_EQ(first_text(sampled({1000, 1000, 1000}, 0.05)), "100.0% -5.1");
}

TEST(Interval, IsWiderTowardsMoreOfAFewBadRuns) {
  std::vector<std::uint64_t> runs(100, 1000);
  runs[0] = 0;
  // Clopper and Pearson's bound for one in a hundred is 5.4%, where Student's is 3%.
  EXPECT_NEAR(first_interval(sampled(runs)).low, 1 - 0.054, 0.003);
}

TEST(Interval, OfSurvivalKnowsHowFewSessionsThereWere) {
  Cell cell = sampled(std::vector<std::uint64_t>(100, 1000));
  EXPECT_EQ(survival_with_interval({&cell}), "100.0% -3.0");
  cell.tally.groups[0].sessions.survived = 90;
  // Clopper and Pearson give 82.4% to 95.1%.
  const Interval interval = survival_interval_of({&cell}).value_or(Interval());
  EXPECT_THAT(interval.low, testing::AllOf(testing::Gt(0.78), testing::Lt(0.824)));
  EXPECT_GT(interval.high, 0.951);
}

TEST(Interval, IsPrintedWithinTheRangeOfAShare) {
  EXPECT_EQ(first_text(sampled({89, 777})), "43.3% +56.7 -43.3");
  EXPECT_EQ(first_text(sampled({490, 500, 510, 500, 500})), "50.0% ±0.9");
}

}  // namespace
}  // namespace squall::reports
