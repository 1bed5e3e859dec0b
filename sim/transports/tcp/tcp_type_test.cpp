#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

// The first two are held to what Linux did on the same links: see reports/fidelity.md.
TEST(TcpAgainstLinux, LearnsToWaitForWhatIsOnlyReordered) {
  const Played played(R"("transports": [{"type": "tcp"}], "duration": "60s", "runs": 10,
                         "link": {"reorder": {"share": "10%", "by": "30ms"}})");
  EXPECT_NEAR(100 * played["wire.retransmits"] / played["messages.sent"], 0.35, 0.2);
}

TEST(TcpAgainstLinux, ADownloadLeavesSlowStartBeforeItFillsADeepQueue) {
  const Played played(R"("transports": [{"type": "udp"}], "duration": "10s", "drain": "2s",
      "link": {"down": {"rate": "5Mbit/s", "queue": "unlimited", "competing": [{"type": "tcp"}]}},
      "traffic": [{"from": "server", "rate": 60, "size": 200}])");
  EXPECT_NEAR(played["latency_ms.mean"], 385, 60);
}

TEST(TcpAgainstLinux, BulkIsAcknowledgedEveryOtherSegment) {
  const Played played(
      R"("transports": [{"type": "tcp"}], "traffic": [{"messages": [{"at": "0s", "size": 1000000}]}])");
  EXPECT_NEAR(played["link.down.datagrams"] / played["link.up.datagrams"], 0.5, 0.03);
}

}  // namespace
}  // namespace squall::sim
