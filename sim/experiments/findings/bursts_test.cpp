#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

using testing::Not;

constexpr const char* map_download = R"("duration": "4s", "drain": "2s", "runs": 1, "clients": 6,
    "transports": [{"type": "kcp", "preset": "turbo", "send_window": 2048, "receive_window": 2048}],
    "link": {"delay": "15ms", "rate": "10Mbit/s"}, "server": {"egress": {"rate": "80Mbit/s"}},
    "traffic": [{"from": "server", "messages": [{"at": "500ms", "size": 900000}], "split": 1200}])";

TEST(Bursts, AWindowThatOverflowsTheLinksIsNamedAtAnyEgressAndItsCureWorks) {
  for (const char* egress : {"server.egress.rate=80Mbit/s", "server.egress.rate=10Gbit/s"}) {
    const Played before(map_download, {egress});
    for (const reports::Finding& each : before.cell.findings)
      EXPECT_THAT(each.detail, Not(HasSubstr("more egress")));
    const reports::Finding& finding = before.finding("bottleneck-queue");
    EXPECT_THAT(finding.detail, HasSubstr("window of 2048"));
    const Played after(map_download,
                       {egress, finding.set.value_or(std::vector<std::string>()).at(0)});
    EXPECT_GT(before["wire.dropped"], 1000);
    EXPECT_LT(after["wire.dropped"], before["wire.dropped"] / 100);
    EXPECT_EQ(after["messages.delivered"], 6);
  }
}

TEST(Bursts, AnEgressThatTheFlowsAloneFillIsBlamed) {
  EXPECT_THAT(Played(map_download, {"server.egress.rate=5Mbit/s", "transports.send_window=64",
                                    "duration=3s", "drain=0s"})
                  .finding("bottleneck-queue")
                  .detail,
              HasSubstr("needs more egress"));
}

TEST(Bursts, AnIdleEgressWithAShortQueueNeedsNoHigherRate) {
  const Played played(R"("transports": [{"type": "udp"}], "clients": 40, "duration": "2s",
      "server": {"egress": {"rate": "100Mbit/s", "queue": 10000}},
      "traffic": [{"from": "server", "broadcast": true, "rate": 10, "size": 1000}])");
  EXPECT_THAT(played.finding("bottleneck-queue").detail, HasSubstr("its queue is too short"));
}

TEST(Bursts, AFlowThatIsNeverResentHasNoAcksToLose) {
  const Played played(R"("transports": [{"type": "kcp", "preset": "turbo", "unreliable": "udp"}],
      "link": {"down": {"loss": 0.3}, "reorder": {"share": 0.3, "by": "200ms"}},
      "traffic": [{"from": "server", "rate": 50, "size": 50}, {"rate": 50, "size": 9, "reliability": "unreliable"}])");
  EXPECT_THAT(played.findings(), Not(testing::Contains("lost-acks")));
  EXPECT_THAT(played.findings(), testing::Contains("spurious-retransmits"));
}

}  // namespace
}  // namespace squall::sim
