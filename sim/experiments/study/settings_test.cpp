#include "squall/sim/experiments/study/replay.hpp"
#include "squall/sim/play_test.hpp"

// Which of two settings of one key wins.
namespace squall::sim {
namespace {

TEST(AWrittenKey, BeatsAProfilesAtAnyLevel) {
  const Study study = study_with(R"(
      "link": {"profile": "starlink", "loss": "20%", "up": {"rate": "1Mbit/s"}},
      "clients": [{"count": 1}, {"count": 1, "link": {"profile": "4g"}},
                  {"count": 1, "link": {"profile": "4g", "loss": "7%"}}])");
  const std::vector<Group>& groups = study.first().groups;
  for (const Conditions& state : groups[1].link[down].states())
    EXPECT_EQ(state.loss.when_good, 0.2);
  EXPECT_EQ(groups[1].link[up].usual.capacity.bits_per_second, 1'000'000);
  EXPECT_EQ(groups[1].link[down].usual.capacity.bits_per_second, 20'000'000);
  EXPECT_EQ(groups[2].link[up].usual.loss.when_good, 0.07);
  EXPECT_FALSE(groups[0].link[up].outages.empty());
  EXPECT_TRUE(groups[1].link[up].outages.empty()) << "its profile replaces the scenario's";
}

TEST(AWrittenKey, MayNeedTheBottleneckOfAGroupsProfile) {
  const std::string keys = R"("link": {"discipline": "fq_codel", "queue": 9000}, "clients": )";
  EXPECT_EQ(objection_to(keys + R"([{"count": 1, "link": {"profile": "4g"}}, {"count": 1}])"),
            "accepted");
  EXPECT_THAT(objection_to(keys + R"([{"count": 1}])"), HasSubstr("link.queue: does nothing"));
}

constexpr const char* swept_windows = R"(
    "transports": [{"name": "a", "type": "kcp"}, {"name": "b", "type": "kcp"}],
    "sweep": {"transports.send_window": [16, 64]})";

/// Of each cell.
std::vector<std::uint32_t> windows_with(const std::vector<std::string>& settings) {
  const Study study = study_with(swept_windows, settings);
  // What a result holds must say the same.
  const Study again = read_study_text(study.resolved);
  std::vector<std::uint32_t> windows;
  for (std::size_t i = 0; i < study.cells.size(); ++i) {
    windows.push_back(study.cells[i].protocol().promises()[up].window);
    EXPECT_EQ(again.cells.at(i).protocol().promises()[up].window, windows.back());
  }
  return windows;
}

TEST(ASetting, BeatsTheSweepWhereverItReaches) {
  EXPECT_THAT(windows_with({}), ElementsAre(16, 16, 64, 64));
  EXPECT_THAT(windows_with({"transports.a.send_window=100"}), ElementsAre(100, 16, 100, 64));
  EXPECT_THAT(windows_with({"transports.1.send_window=100"}), ElementsAre(16, 100, 64, 100));
}

TEST(ASetting, BeatsAnEarlierOne) {
  EXPECT_THAT(windows_with({"transports.send_window=16", "transports.a.send_window=100"}),
              ElementsAre(100, 16));
  EXPECT_THAT(windows_with({"transports.a.send_window=100", "transports.send_window=16"}),
              ElementsAre(16, 16));
}

TEST(ASetting, PinsASweptKeyThatIsSpeltOtherwise) {
  const Study study =
      study_with(R"("sweep": {"transports.nodelay.1": [10, 20], "traffic.rate": [1, 2]})",
                 {"transports.turbo.nodelay=[1,40,2,1]", "traffic.input.rate=7"});
  ASSERT_EQ(study.cells.size(), 1);
  EXPECT_EQ(study.cells[0].blank().point(), "transports.nodelay.1=40, traffic.rate=7");
}

TEST(ASetting, ReachesIntoASweptObjectAndItsReplay) {
  const Study study =
      study_with(R"("sweep": {"link": [{"delay": "5ms"}, {"profile": "lan"}]})", {"link.loss=3%"});
  for (const CellPlan& cell : study.cells) {
    EXPECT_EQ(cell.scenario().groups[0].link[up].usual.loss.when_good, 0.03);
    EXPECT_THAT(flags_for_point(study, cell, PathForm::as_typed),
                testing::EndsWith(" --set link.loss=3%"));
  }
}

TEST(ASweptKey, IsRefusedIfALaterOneUndoesIt) {
  EXPECT_THAT(objection_to(R"("sweep": {"traffic.input.rate": [1, 2], "traffic.rate": [3, 4]})"),
              HasSubstr("sweep.traffic.input.rate: is undone by a later key"));
}

}  // namespace
}  // namespace squall::sim
