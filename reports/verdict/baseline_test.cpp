#include "squall/reports/verdict/baseline.hpp"

#include "squall/reports/result/made_up_test.hpp"

namespace squall::reports {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Each change as its figure and its verdict.
std::vector<std::string> changes_of(const Result& now, const Result& before) {
  std::vector<std::string> changes;
  for (const auto& row : compare_with_baseline(now, before).table.rows)
    changes.push_back(row[2] + " " + row[0]);
  return changes;
}
std::vector<std::string> changes_of(const Cell& now, const Cell& before) {
  return changes_of(result_of({now}), result_of({before}));
}

TEST(Baseline, FlagsOnlyWhatIsBeyondNoise) {
  const Cell before = cell_of("a", {600, 610, 620});
  EXPECT_THAT(changes_of(cell_of("a", {615, 590, 600}), before), IsEmpty());
  EXPECT_THAT(changes_of(cell_of("a", {510, 519, 531}), before), ElementsAre("within 50ms WORSE"));
  EXPECT_THAT(changes_of(before, cell_of("a", {510, 519, 531})), ElementsAre("within 50ms better"));
  EXPECT_THROW(changes_of(cell_of("b", {1}), before), BadInput);
}

TEST(Baseline, PairsRunsOnlyIfTheyShareTheirSeeds) {
  const Cell before = cell_of("a", {600, 700, 800});
  EXPECT_THAT(changes_of(cell_of("a", {580, 681, 779}), before), ElementsAre("within 50ms WORSE"));
  EXPECT_THAT(changes_of(cell_of("a", {580, 681, 779}, 50), before), IsEmpty());
}

Cell with_tail(std::uint64_t ms, std::uint64_t bits = 80'000) {
  const auto run = [&](std::uint64_t seed) {
    return run_of(seed, {{{5000, 20}}, {{9, 20}, {1, ms + seed}}}, bits);
  };
  return cell_of_runs("a", {run(1), run(2), run(3)});
}

TEST(Baseline, SeesOneFlowsTailThoughNoShareMoves) {
  EXPECT_THAT(changes_of(with_tail(1900), with_tail(400)), ElementsAre("flow level: p99 WORSE"));
  Cell of_first_release = with_tail(400);
  of_first_release.tally.by_seed.reset();
  EXPECT_THAT(changes_of(with_tail(1900), of_first_release), ElementsAre("flow level: p99 WORSE"));
}

TEST(Baseline, AFlawOutranksASavingAndItsFixOutranksACost) {
  for (const Cell& cheap : flawed(with_tail(400, 40'000))) {
    EXPECT_THAT(changes_of(cheap, with_tail(400)),
                ElementsAre(testing::EndsWith("WORSE"), "kbit/s no gain while disqualified"));
  }
  EXPECT_THAT(changes_of(with_tail(400), flawed(with_tail(400, 40'000))[3]),
              ElementsAre("input refused better", "kbit/s the price of the fix"));
  EXPECT_THAT(changes_of(with_tail(400), flawed(with_tail(400, 40'000))[1]),
              ElementsAre("kbit/s WORSE", "sessions dropped better"))
      << "one session may be luck";
}

TEST(Baseline, ShowsAFlawThatHasGrown) {
  const Cell before = flawed(with_tail(400))[1];
  EXPECT_THAT(changes_of(before, before), IsEmpty());
  EXPECT_THAT(changes_of(flawed(before)[1], before), ElementsAre("sessions dropped within noise"));
  Cell refusing = flawed(with_tail(400))[3];
  refusing.tally.flows[0].remainder = {.turned_away = 2};
  EXPECT_THAT(changes_of(refusing, flawed(with_tail(400))[3]), ElementsAre("input refused WORSE"));
}

TEST(Baseline, MessagesThatAreStillMissingAreNoGain) {
  const Cell overdue = flawed(with_tail(400))[4];
  Cell late = with_tail(400);
  EXPECT_THAT(changes_of(late, overdue), ElementsAre("input undelivered better"));
  late.tally.flows[0].remainder = {.late = 1};
  EXPECT_THAT(changes_of(late, overdue), IsEmpty());
}

TEST(Baseline, SaysWhenALibraryChanged) {
  const auto summary = [](const std::map<std::string, std::string>& libraries) {
    Cell now = with_tail(400);
    Cell before = now;
    now.libraries = {{"ngtcp2", "1.11.0"}};
    before.libraries = libraries;
    return compare_with_baseline(result_of({now}), result_of({before})).summary;
  };
  EXPECT_THAT(summary({{"ngtcp2", "0.12.1"}}),
              HasSubstr("ngtcp2 1.11.0, and the baseline 0.12.1,"));
  EXPECT_THAT(summary({}), HasSubstr("names no version"));
  EXPECT_THAT(summary({{"ngtcp2", "1.11.0"}}), Not(HasSubstr("ngtcp2")));
}

TEST(Baseline, SaysWhenMoreThanTheTransportsChanged) {
  Result before = result_of({with_tail(400)});
  Result now = before;
  before.scenario = R"({"transports": [1], "link": {"loss": 0.1}, "runs": 3})";
  now.scenario = R"({"transports": [2], "link": {"loss": 0}, "runs": 3, "tick": "1ms"})";
  EXPECT_THAT(compare_with_baseline(now, before).summary,
              HasSubstr("the baseline's in link and tick,"));
  EXPECT_THAT(compare_with_baseline(now, now).summary, Not(HasSubstr("differs")));
}

TEST(Baseline, FailsOnWhatItCannotCompare) {
  const Result before = result_of({with_tail(400), cell_of("b", {1, 1})});
  std::vector<Result> lacking(3, before);
  lacking[0].cells.pop_back();
  lacking[1].deadlines[1] = {"90ms", 90'000'000};
  lacking[2].cells[0].flow_names[1] = "renamed";
  for (const Result& now : lacking) {
    EXPECT_THAT(changes_of(now, before), testing::Contains(HasSubstr("NOT COMPARED")));
    EXPECT_TRUE(compare_with_baseline(now, before).failed());
  }
  EXPECT_THAT(changes_of(before, lacking[0]), ElementsAre("cell added"));
  EXPECT_FALSE(compare_with_baseline(before, lacking[0]).failed());
  lacking[0].partial = true;
  EXPECT_TRUE(compare_with_baseline(before, lacking[0]).failed());
}

}  // namespace
}  // namespace squall::reports
