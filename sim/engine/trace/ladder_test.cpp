#include "squall/sim/engine/trace/ladder.hpp"

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

std::vector<reports::Rung> ladder_of(const std::string& keys, std::uint64_t* left_out = nullptr) {
  const Study study = study_with(keys, {"runs=1"});
  Ladder ladder(study.cells[0].protocol());
  run_study(study, {.observer = [&](const Happening& happening) { ladder.observe(happening); }});
  if (left_out != nullptr) *left_out = ladder.left_out();
  return ladder.finish();
}

TEST(Ladder, LinksADropToItsResendAndTheDeliveryThatFollows) {
  for (const char* type : {"kcp", "mercury", "enet", "tcp", "quic"}) {
    const auto rungs =
        ladder_of(R"("link": {"up": {"timeline": [{"at": "1990ms", "for": "120ms", "loss": 1}]}},
        "traffic": [{"messages": [{"at": "2s", "size": 99}]}], "transports": [{"type": ")" +
                  std::string(type) + "\"}]");
    const auto lost = std::ranges::find_if(
        rungs, [](const reports::Rung& rung) { return rung.dropped && rung.delivered_ns; });
    ASSERT_NE(lost, rungs.end()) << type;
    const reports::Rung& repair = rungs.at(lost->resends.back());
    EXPECT_TRUE(repair.resent && !repair.dropped && !repair.needless) << type;
    EXPECT_EQ(lost->delivered_ns, repair.arrives_ns) << type;
    EXPECT_THAT(repair.repairs, testing::Contains(lost - rungs.begin())) << type;
  }
}

TEST(Ladder, ADeliveryWaitsForWhatWasLostBeforeIt) {
  // The first message's resend is lost too, so the second's gets through first.
  const auto rungs = ladder_of(
      R"("traffic": [{"messages": [{"at": "1s", "size": 9}, {"at": "1050ms", "size": 9}]}],
      "link": {"script": [{"direction": "up", "datagram": 1, "count": 3, "do": "drop"}]})");
  ASSERT_TRUE(rungs.at(1).dropped);
  EXPECT_EQ(rungs[0].resends.size(), 2);
  EXPECT_EQ(rungs[1].delivered_ns, rungs[0].delivered_ns);
  EXPECT_GT(rungs[1].delivered_ns, rungs.at(rungs[1].resends.at(0)).arrives_ns);
}

TEST(Ladder, AResendAfterALostAckIsNeedless) {
  const auto rungs = ladder_of(R"("traffic": [{"messages": [{"at": "1s", "size": 9}]}],
      "link": {"script": [{"direction": "down", "datagram": 1, "do": "drop"}]})");
  EXPECT_FALSE(rungs.at(0).needless);
  EXPECT_TRUE(rungs.at(1).dropped && !rungs[1].has_data);
  EXPECT_TRUE(rungs.at(2).needless);
}

TEST(Ladder, CountsWhatItHasNoRoomFor) {
  std::uint64_t left_out = 0;
  EXPECT_EQ(ladder_of(R"("transports": [{"type": "udp"}], "traffic": [{"rate": 125, "size": 9}])",
                      &left_out)
                .size(),
            2000);
  EXPECT_EQ(left_out, 500);
}

}  // namespace
}  // namespace squall::sim
