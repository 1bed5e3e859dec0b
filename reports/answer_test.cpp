#include "squall/reports/made_up_test.hpp"
#include "squall/reports/render.hpp"

namespace squall::reports {
namespace {

Cell steady(const std::string& transport, const std::vector<Latencies>& flows) {
  return cell_of_runs(transport, {run_of(1, flows), run_of(2, flows)});
}

TEST(Answer, NamesALeaderOnlyWhereTheRunsSupportOne) {
  EXPECT_THAT(answer(result_of({cell_of("a", {700, 710, 720}), cell_of("b", {900, 910, 920})})),
              HasSubstr("b leads a by 20.0 points"));
  EXPECT_THAT(answer(result_of({cell_of("a", {600, 700, 800}), cell_of("b", {850, 750, 650})})),
              HasSubstr("no clear difference"));
  EXPECT_THAT(answer(result_of({cell_of("a", {100}), cell_of("b", {900})})),
              HasSubstr("no clear difference"));
}

TEST(Answer, ComparesRunsOfOneSeed) {
  EXPECT_THAT(answer(result_of({cell_of("a", {600, 700, 800}), cell_of("b", {650, 751, 849})})),
              HasSubstr("b leads a by 5.0 points"));
}

TEST(Answer, NeverNamesAFlawedLeader) {
  const Cell slow = cell_of("slow", {700, 710, 720});
  for (const Cell& fast : flawed(cell_of("fast", {900, 910, 920}))) {
    EXPECT_THAT(answer(result_of({fast, slow})), AllOf(testing::StartsWith("Only slow qualifies"),
                                                       HasSubstr("fast is disqualified: it ")));
    EXPECT_THAT(answer(result_of({fast, flawed(slow)[1]})),
                testing::StartsWith("No transport qualifies."));
    EXPECT_THAT(answer(result_of({fast})), testing::StartsWith("fast is disqualified"));
  }
}

TEST(Answer, StatesATradeOffInPlaceOfALeader) {
  EXPECT_THAT(
      answer(
          result_of({steady("a", {{{80, 20}, {20, 200}}}), steady("b", {{{75, 20}, {25, 80}}})})),
      AllOf(HasSubstr(
                "a is 5.0 points ahead of b within 50ms, but 20.0 points behind it within 100ms"),
            Not(HasSubstr("leads"))));
}

TEST(Answer, NamesAFlowThatTheWholeHides) {
  EXPECT_THAT(answer(result_of({steady("a", {{{99, 20}}, {{1, 900}}})})),
              HasSubstr("flow level (0.0% within 100ms, against 99.0% in all) fares far worse"));
  EXPECT_THAT(answer(result_of({steady("a", {{{99, 20}}, {{1, 30}}})})), Not(HasSubstr("worse")));
}

}  // namespace
}  // namespace squall::reports
