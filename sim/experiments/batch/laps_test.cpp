#include "squall/sim/experiments/batch/laps.hpp"

#include "squall/sim/experiments/tune/tune.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(Laps, GrowFourfoldFromOneRun) {
  EXPECT_THAT(laps_up_to(1), ElementsAre(1));
  EXPECT_THAT(laps_up_to(7), ElementsAre(1, 7));
  EXPECT_THAT(laps_up_to(100), ElementsAre(1, 6, 25, 100));
  EXPECT_DOUBLE_EQ(room_for_luck(1, 2, 4), 1);
}

TEST(Laps, MakeNoRunTwiceAndAddUpToTheWhole) {
  const Study study = study_with(R"("runs": 5, "duration": "1s", "link": {"loss": "5%"})");
  reports::Tally tally = study.first().blank_tally();
  const std::array entrants{Entrant{study.cells.data(), &tally}};
  std::vector<std::uint64_t> made;
  for (const std::uint64_t runs : {1U, 5U})
    run_lap(entrants, runs, {}, {}, [&](auto, std::uint64_t run, auto&) { made.push_back(run); });
  EXPECT_THAT(made, ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(tally.digest, run_study(study).cells[0].tally.digest);
}

TEST(Laps, TuningWidensAWindowThatHoldsKcpBack) {
  const Study study = study_with(R"("duration": "2s", "link": {"delay": "40ms"},
      "transports": [{"type": "kcp", "preset": "turbo", "send_window": 2}],
      "expect": [{"metric": "within.100ms.share", "min": "95%"}])");
  const Tuning tuning = tune(study, {}, {});
  EXPECT_TRUE(tuning.met);
  EXPECT_THAT(tuning.best.label(), HasSubstr("send_window="));
}

}  // namespace
}  // namespace squall::sim
