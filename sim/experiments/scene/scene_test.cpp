#include "squall/sim/experiments/scene/scene.hpp"

#include <gmock/gmock.h>

#include "squall/sim/experiments/batch/run.hpp"

namespace squall::sim {
namespace {

struct Watched {
  Scene scene;
  reports::Tally tally;
};

Watched watch_scene(const std::string& keys) {
  const Study study = read_study_text(R"({"duration": "40s", "runs": 1, )" + keys + "}");
  return {record_scene(study.cells[0], 0), run_study(study).cells[0].tally};
}

TEST(Scene, HasTheFreezesThatTheFiguresCount) {
  for (const std::string flow : {R"("rate": 30)", R"("rate": 8, "arrival": "poisson")",
                                 R"("rate": 30, "history": 1, "reliability": "unreliable")"}) {
    const auto [scene, tally] =
        watch_scene(R"("transports": [{"type": "enet"}], "link": {"delay": "50ms", "loss": "20%"},
        "traffic": [{"from": "server", "size": 50, )" +
                    flow + "}]");
    ASSERT_GT(scene.incidents.size(), 1) << flow;
    // A long wait for the handshake is frozen time, but no freeze.
    const auto is_freeze = [](const Incident& each) { return each.since > 0ns; };
    EXPECT_EQ(std::ranges::count_if(scene.incidents, is_freeze),
              tally.feel_by_group(0).at(0)->freezes)
        << flow;
    EXPECT_THAT(scene.incidents[1].cause, testing::HasSubstr("to this player w"));
  }
}

TEST(Scene, BlamesAnOutageOnlyForItsOwnFreeze) {
  const auto [scene, tally] = watch_scene(R"("transports": [{"type": "udp"}],
      "link": {"timeline": [{"at": "5s", "for": "1s", "loss": 1}, {"at": "9s", "for": "1s", "delay": "420ms"}]},
      "traffic": [{"from": "server", "rate": 20, "size": 50}])");
  ASSERT_EQ(scene.incidents.size(), 2);
  EXPECT_EQ(scene.incidents[0].cause, "20 packets to this player were lost.");
  EXPECT_EQ(scene.incidents[1].cause, "The network held a packet to this player up by 400 ms.");
}

TEST(Scene, AMatchStallsForAnotherPlayersLoss) {
  const auto [scene, tally] =
      watch_scene(R"("transports": [{"type": "tcp"}], "game": {"type": "lockstep"},
      "clients": [{"name": "good", "count": 1}, {"name": "bad", "count": 1, "link": {"loss": "10%"}}])");
  ASSERT_FALSE(scene.incidents.empty());
  EXPECT_EQ(scene.incidents.size(), tally.groups[0]
                                        .game.value_or(reports::GameTally())
                                        .lockstep.value_or(reports::LockstepTally())
                                        .stalls);
  EXPECT_THAT(scene.incidents[0].cause, testing::HasSubstr("a player of bad"));
}

TEST(Scene, ALostInputDeepensARollback) {
  const std::string game =
      R"("transports": [{"type": "udp"}], "game": {"type": "rollback", "input_delay": 0},)";
  EXPECT_THAT(watch_scene(game + R"("link": {"delay": "40ms"})").scene.incidents,
              testing::IsEmpty());
  const Scene scene = watch_scene(game + R"("link": {"delay": "40ms", "loss": "20%"})").scene;
  ASSERT_FALSE(scene.incidents.empty());
  EXPECT_EQ(scene.incidents.back().kind, Incident::Kind::rollback);
  EXPECT_THAT(scene.incidents.back().cause, testing::HasSubstr("lost"));
}

}  // namespace
}  // namespace squall::sim
