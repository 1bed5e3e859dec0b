#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Ticks of 50 ms, on a path of 50 ms.
Played snapshot_match(const std::vector<std::string>& settings = {}) {
  return Played(
      R"("duration": "600s", "transports": [{"type": "udp"}], "traffic": [], "link": {"delay": "50ms"},
      "game": {"type": "snapshots", "rate": 20, "full": 4000, "change": 100, "buffer": "75ms"})",
      settings);
}

TEST(Snapshots, EachHasTheChangesOfARoundTripAndOfTheWaitForAnInput) {
  const Played played = snapshot_match();
  EXPECT_EQ(played["game.snapshot_bytes.p99"], 300);
  EXPECT_NEAR(played["game.full.share"], 3 / 12'000.0, 1e-6);
  EXPECT_NEAR(played["game.snapshot_bytes.mean"], 300 + 3 * 3700 / 12'000.0, 0.001);
  EXPECT_EQ(played["game.starved.share"], 0);
  // The way up, the wait for a tick, the way down and the buffer.
  EXPECT_GE(played["game.input_to_screen_ms.min"], 175);
  EXPECT_LE(played["game.input_to_screen_ms.max"], 225);
}

TEST(Snapshots, AClientStarvesForWhatAGapExceedsItsBufferBy) {
  EXPECT_NEAR(snapshot_match({"game.buffer=20ms"})["game.starved.share"], 30 / 50.0, 0.001);
  // After k losses in a row that is 50 (k + 1) - 75 ms.
  constexpr double loss = 0.2;
  EXPECT_NEAR(snapshot_match({"link.down.loss=0.2"})["game.starved.share"],
              loss - 0.5 * loss * (1 - loss), 0.005);
}

TEST(Snapshots, OneThatNeedsThreeDatagramsIsLostWithAnyOfThem) {
  for (const char* transport : {R"({"type": "udp"})", R"({"type": "kcp", "unreliable": "udp"})"}) {
    const Played played = snapshot_match(
        {"game.change=4000", "link.down.loss=0.1", std::string("transports.0=") + transport});
    EXPECT_EQ(played["game.full.share"], 1);
    EXPECT_NEAR(played["flows.snapshot.delivered.share"], 0.9 * 0.9 * 0.9, 0.01);
  }
}

TEST(Snapshots, NoTransportRefusesAFullOne) {
  for (const char* type : {"kcp", "mercury", "enet", "quic", "tcp"}) {
    const Played played = snapshot_match({std::string("transports.type=") + type, "duration=5s"});
    EXPECT_EQ(played["flows.snapshot.delivered.share"], 1) << type;
  }
}

TEST(Snapshots, WithoutAcknowledgementsAllAreFullAndWithoutSnapshotsAllTimeIsStarved) {
  EXPECT_EQ(snapshot_match({"link.up.loss=1", "duration=10s"})["game.full.share"], 1);
  EXPECT_EQ(snapshot_match({"link.down.loss=1", "duration=10s"})["game.starved.share"], 1);
}

}  // namespace
}  // namespace squall::sim
