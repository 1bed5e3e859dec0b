#include <fmt/format.h>

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Turns of 50 ms on bare datagrams, so that all follows from the links. One player is far away.
Played lockstep_match(const std::string& game, const std::string& far_link, int near_players = 3) {
  return Played(fmt::format(R"("duration": "60s", "transports": [{{"type": "udp"}}], "traffic": [],
      "game": {{"type": "lockstep", "input": 4, {}}},
      "clients": [{{"name": "near", "count": {}, "link": {{"delay": "10ms"}}}},
                  {{"name": "far", "count": 1, "link": {{{}}}}}])",
                            game, near_players, far_link));
}

TEST(Lockstep, ItsSpeedIsTheInputDelayOverTheLongestRoundTrip) {
  // More than eight would be run apart, if they were not one match.
  for (const int near_players : {1, 19}) {
    for (const int delay : {1, 2, 3, 4, 6}) {
      const Played played = lockstep_match(fmt::format(R"("input_delay": {})", delay),
                                           R"("delay": "100ms")", near_players);
      for (const char* whose : {"", "groups.near.", "groups.far."})
        EXPECT_NEAR(played[whose + std::string("game.speed")], std::min(delay * 50.0 / 200, 1.0),
                    0.003);
    }
  }
}

TEST(Lockstep, AStallIsAWaitOfOverATenthOfASecond) {
  // Each turn takes the round trip, of which one period is no wait.
  const Played slow = lockstep_match(R"("input_delay": 1)", R"("delay": "100ms")");
  EXPECT_NEAR(slow["game.stalls.per_minute"], 60'000 / 200.0, 1);
  EXPECT_EQ(slow["game.stalls.longest_ms"], 150);
  EXPECT_EQ(slow["groups.far.game.waited_for"], 1);
  EXPECT_EQ(slow["groups.near.game.waited_for"], 0);
  EXPECT_EQ(lockstep_match(R"("input_delay": 1)", R"("delay": "70ms")")["game.stalls.per_minute"],
            0);
}

TEST(Lockstep, OnePlayersHitchStallsAll) {
  const Played played = lockstep_match(
      R"("input_delay": 2)",
      R"("delay": "10ms", "script": [{"direction": "up", "datagram": 100, "do": "delay", "by": "1s"}])");
  for (const char* whose : {"groups.near.", "groups.far."}) {
    EXPECT_EQ(played[whose + std::string("game.stalls.per_minute")], 1);
    EXPECT_NEAR(played[whose + std::string("game.stalls.longest_ms")], 1000 + 20 - 100, 0.01);
  }
}

TEST(Lockstep, AServerThatWaitsNoLongerLeavesTheLateOut) {
  const Played played =
      lockstep_match(R"("input_delay": 2, "wait": "20ms")", R"("delay": "100ms")");
  EXPECT_EQ(played["groups.near.game.speed"], 1);
  EXPECT_EQ(played["groups.near.game.late_inputs.share"], 0);
  EXPECT_EQ(played["groups.far.game.late_inputs.share"], 1);
  EXPECT_EQ(played["game.late_inputs.share"], 0.25);
}

TEST(Lockstep, ALostInputThatNothingResendsStopsTheMatch) {
  const Played played = lockstep_match(
      R"("input_delay": 2)",
      R"("delay": "10ms", "script": [{"direction": "up", "datagram": 599, "do": "drop"}])");
  EXPECT_NEAR(played["game.speed"], 0.5, 0.001);
  EXPECT_NEAR(played["game.stalls.longest_ms"], 30'000, 1);
  EXPECT_EQ(played["groups.far.game.waited_for"], 1);
}

TEST(Lockstep, HandshakesAreOverBeforeTheMatchBegins) {
  for (const char* type : {"tcp", "enet", "quic"}) {
    const Played played(fmt::format(
        R"("duration": "2s", "clients": 10, "transports": [{{"type": "{}"}}], "traffic": [],
        "link": {{"delay": "100ms"}}, "game": {{"type": "lockstep", "input_delay": 6}})",
        type));
    EXPECT_EQ(played["game.speed"], 1) << type;
  }
}

}  // namespace
}  // namespace squall::sim
