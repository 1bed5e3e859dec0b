#include "squall/reports/verdict/answer.hpp"
#include "squall/reports/render/render.hpp"
#include "squall/reports/result/made_up_test.hpp"

namespace squall::reports {
namespace {

Cell steady(const std::string& transport, const std::vector<Latencies>& flows) {
  return cell_of_runs(transport, {run_of(1, flows), run_of(2, flows)});
}

TEST(Answer, NamesALeaderOnlyWhereTheRunsSupportOne) {
  EXPECT_THAT(answer(result_of({cell_of("a", {700, 710, 720}), cell_of("b", {900, 910, 920})})),
              HasSubstr("b leads a by 20.0 points"));
  EXPECT_THAT(answer(result_of({cell_of("a", {600, 700, 800}), cell_of("b", {850, 750, 650})})),
              HasSubstr("These runs cannot tell b from a"));
  EXPECT_THAT(answer(result_of({cell_of("a", {100}), cell_of("b", {900})})),
              HasSubstr("One run gives no interval; try --runs 10"));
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

TEST(Answer, CallsTwoAsGoodOnlyIfTheWholeIntervalIsSmall) {
  const Cell a = cell_of("a", {900, 910, 920, 930});
  EXPECT_THAT(answer(result_of({a, cell_of("b", {901, 909, 921, 929})})),
              HasSubstr("a and b are as good as each other, to within 0.5 points"));
  EXPECT_THAT(answer(result_of({a, cell_of("b", {920, 890, 940, 910})})),
              AllOf(HasSubstr("cannot tell"), Not(HasSubstr("as good"))));
}

TEST(Answer, TheRunsThatItAsksForTell) {
  // b is 2 points ahead, give or take 6. The second pair differ by noise alone.
  for (const auto& [lead, verdict] : {std::pair{20U, "b leads a"}, {0U, "as good as each other"}}) {
    const auto told_after = [lead = lead](std::uint64_t runs) {
      std::vector<std::uint64_t> noisy(runs, 740 + lead);
      for (std::size_t i = 0; i < runs; i += 2) noisy[i] += lead == 0 ? 20 : 120;
      const std::vector<std::uint64_t> even(runs, lead == 0 ? 750 : 800);
      return answer(result_of({cell_of("a", even), cell_of("b", noisy)}));
    };
    const std::string first = told_after(4);
    ASSERT_THAT(first, HasSubstr("--runs "));
    const std::uint64_t runs = std::stoul(first.substr(first.find("--runs ") + 7));
    EXPECT_LT(runs, 1000);
    EXPECT_THAT(told_after(runs), HasSubstr(verdict));
  }
}

TEST(Answer, PutsThoseThatMeetTheExpectationsFirst) {
  const auto held = [](Cell cell, bool passes) {
    cell.expectations = {{"wire.kbit_per_second", {}, 90, passes ? 80 : 99, passes}};
    return cell;
  };
  const Cell fast = steady("fast", {{{99, 20}, {1, 80}}});
  const Cell middling = steady("middling", {{{80, 20}, {20, 80}}});
  Cell slow = held(steady("slow", {{{70, 20}, {30, 80}}}), true);
  EXPECT_THAT(answer(result_of({held(fast, false), slow})),
              testing::StartsWith("Only slow meets the expectations"));
  EXPECT_THAT(answer(result_of({held(fast, false), held(middling, true), slow})),
              AllOf(testing::StartsWith("middling leads slow"), HasSubstr("fast is left out")));
  EXPECT_THAT(answer(result_of({held(fast, false), middling})), HasSubstr("fast leads middling"));
  EXPECT_THAT(answer(result_of({fast, slow})), HasSubstr("fast leads slow"));

  --slow.tally.groups[0].sessions.survived;
  slow.expectations.push_back({"sessions.survival", 0.5, {}, 0.5, true});
  EXPECT_THAT(answer(result_of({held(fast, false), slow})), HasSubstr("Only slow meets"));
  EXPECT_THAT(answer(result_of({held(fast, true), slow})), HasSubstr("Only fast qualifies"));
}

TEST(Answer, BreaksNoTieByASlightLeadInLatency) {
  const auto late_by = [](const char* name, std::uint64_t ms, std::uint64_t bits) {
    return cell_of_runs(
        name, {run_of(1, {{{95, 20}, {5, ms}}}, bits), run_of(2, {{{95, 20}, {5, ms}}}, bits)});
  };
  EXPECT_THAT(
      answer(result_of({late_by("dear", 200, 90'000), late_by("cheap", 206, 70'000)})),
      AllOf(HasSubstr("as good as each other"), HasSubstr("cheap uses the least bandwidth")));
}

TEST(Answer, ComparesByLatencyWhatTheDeadlinesCannotSee) {
  const auto told = [](std::uint64_t in_time, const std::string& rank_by) {
    const auto late_by = [&](const std::string& name, std::uint64_t ms, std::uint64_t bits) {
      const std::vector<Latencies> flows{{{in_time, 20}, {100 - in_time, ms}}};
      std::vector runs{run_of(1, flows, bits), run_of(2, flows, bits)};
      for (Tally& run : runs) {
        if (run.by_seed) run.by_seed->front().ranked = ratio(in_time, 100);
      }
      return cell_of_runs(name, runs);
    };
    Result result = result_of({late_by("cheap", 9000, 40'000), late_by("quick", 150, 80'000)});
    result.rank_by = rank_by;
    return answer(result);
  };
  for (const char* rank_by : {"", "flows.input.within.50ms.share"}) {
    EXPECT_THAT(told(0, rank_by), AllOf(HasSubstr("No transport meets the deadline"),
                                        HasSubstr("quick leads cheap")));
    EXPECT_THAT(told(60, rank_by),
                AllOf(HasSubstr("The best tie"), HasSubstr("quick leads cheap")));
    EXPECT_THAT(told(100, rank_by), HasSubstr("cheap uses the least bandwidth"));
  }
}

}  // namespace
}  // namespace squall::reports
