#include <fmt/format.h>

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Frames of 20 ms.
Played rollback_match(int delay_ms, int input_delay,
                      const std::vector<std::string>& settings = {}) {
  return Played(fmt::format(R"("duration": "60s", "transports": [{{"type": "udp"}}], "traffic": [],
      "link": {{"delay": "{}ms"}}, "game": {{"type": "rollback", "rate": 50, "input_delay": {}}})",
                            delay_ms, input_delay),
                settings);
}

TEST(Rollback, EachFrameOfInputDelayTakesOneOffTheDepth) {
  // Whatever their phase, an input is read four frames later at one peer and five at the other.
  for (const int input_delay : {0, 1, 2, 3}) {
    const Played played = rollback_match(80, input_delay);
    EXPECT_NEAR(played["game.rollbacks.per_minute"], 3000, 6);
    EXPECT_NEAR(played["game.rollbacks.mean_depth"], 4.5 - input_delay, 0.001);
    EXPECT_NEAR(played[fmt::format("game.rollbacks.deeper_than.{}", 4 - input_delay)], 1500, 3);
    EXPECT_EQ(played["game.stalled_frames.per_minute"], 0);
  }
  EXPECT_EQ(rollback_match(80, 5)["game.rollbacks.per_minute"], 0);
}

TEST(Rollback, APeerStallsAtItsLimit) {
  const Played cut_off =
      rollback_match(20, 0, {R"(link.timeline=[{"at": "10s", "for": "2s", "loss": 1}])"});
  // It predicts its way through the first frames of that, and the next resend is due within 200 ms.
  EXPECT_NEAR(cut_off["game.stalled_frames.per_minute"], 100, 8);
  EXPECT_EQ(cut_off["game.rollbacks.deeper_than.7"], 0);
  EXPECT_LT(rollback_match(300, 0)["game.speed"], 0.5);
}

TEST(Rollback, ItRunsOnEveryTransport) {
  for (const char* type : {"kcp", "mercury", "enet", "quic", "tcp"}) {
    const Played played = rollback_match(
        40, 0, {fmt::format("transports.type={}", type), "link.loss=2%", "duration=10s"});
    EXPECT_FALSE(played.cell.failed()) << type;
    EXPECT_GE(played["game.rollbacks.mean_depth"], 2.5) << type;
  }
}

}  // namespace
}  // namespace squall::sim
