#include "squall/reports/result/allowance.hpp"

#include "squall/reports/result/made_up_test.hpp"

namespace squall::reports {
namespace {

Expectation at_least(const std::string& metric, double min, double value) {
  return {metric, min, {}, value, value >= min};
}

Expectation at_most(const std::string& metric, double max, double value) {
  return {metric, {}, max, value, value <= max};
}

std::vector<std::string> not_allowed(Cell cell, const Expectation& expectation) {
  cell.expectations = {expectation};
  std::vector<std::string> reasons;
  for (const Flaw& flaw : flaws_not_allowed(cell)) reasons.emplace_back(flaw.id());
  return reasons;
}

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Allowance, EachReasonNeedsAnExpectationThatAdmitsIt) {
  const std::vector<Cell> cells = flawed(cell_of("a", {900, 900}));
  const std::vector own{at_least("sessions.survival", 0.5, 0.5), at_most("sessions.rejected", 1, 1),
                        at_least("flows.INPUT.messages.refused", 1, 1),
                        at_most("messages.lost", 5, 1)};
  for (std::size_t reason = 0; reason < own.size(); ++reason) {
    const Cell& cell = cells[reason + 1];
    EXPECT_FALSE(cell.failed()) << "it has no expectations";
    EXPECT_THAT(not_allowed(cell, at_most("disqualified", 1, 1)), IsEmpty());
    EXPECT_EQ(not_allowed(cell, at_least("within.50ms.share", 0.5, 0.9)).size(), 1);
    for (std::size_t other = 0; other < own.size(); ++other)
      EXPECT_EQ(not_allowed(cell, own[other]).empty(), other == reason) << reason << other;
  }
  EXPECT_THAT(not_allowed(cells[1], at_least("sessions.survival", 0.9, 0.5)),
              ElementsAre("dropped"));
  EXPECT_THAT(not_allowed(cells[4], at_least("sessions.survival", 0.9, 1)),
              ElementsAre("undelivered"));
}

TEST(Allowance, CoversOnlyItsOwnFlowOrGroup) {
  Cell cell = cell_of_runs("a", {run_of(1, {{{10, 20}}, {{10, 20}}})});
  cell.tally.flows[1].remainder = {.missed = 1};
  EXPECT_THAT(not_allowed(cell, at_least("flows.level.delivered.share", 0.5, 0.9)), IsEmpty());
  EXPECT_THAT(not_allowed(cell, at_least("flows.input.delivered.share", 0.5, 0.9)),
              ElementsAre("undelivered"));

  cell.group_names = {"home", "train"};
  cell.tally.groups.push_back(cell.tally.groups[0]);
  cell.tally.groups[1].sessions.survived = 0;
  const Expectation train = at_most("groups.train.sessions.survival", 0.5, 0);
  EXPECT_THAT(not_allowed(cell, train), ElementsAre("undelivered")) << "a drop excuses no loss";
  cell.tally.groups[0].sessions.survived = 0;
  EXPECT_THAT(not_allowed(cell, train), ElementsAre("dropped", "undelivered"));
}

}  // namespace
}  // namespace squall::reports
