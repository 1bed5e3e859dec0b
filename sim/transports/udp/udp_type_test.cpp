#include "squall/reports/result/flaws.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(BareUdp, AddsNoBytesAndNoDelay) {
  const Played played(R"("transports": [{"type": "udp"}])");
  EXPECT_EQ(played["wire.bytes_per_message"], 100);
  EXPECT_EQ(played["wire.datagrams"], played["messages.sent"]);
  EXPECT_EQ(played["latency_ms.max"], 20);
}

TEST(BareUdp, BreaksNoPromiseButDoesNotQualifyForWhatMustArrive) {
  const std::string keys = R"("transports": [{"type": "udp"}],
      "link": {"loss": 0.1, "duplicate": 0.1, "corrupt": 0.1, "reorder": {"share": 0.1, "by": "50ms"}})";
  const Played played(keys);
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  for (const char* fault : {"lost", "duplicated", "corrupted"})
    EXPECT_GT(played[std::string("messages.") + fault], 0) << fault;
  EXPECT_GT(played["link.up.overtaking"], 0.1);
  EXPECT_THAT(reports::flaws_of(played.cell), testing::SizeIs(1));
  EXPECT_THAT(reports::flaws_of(Played(keys, {"traffic.reliability=unreliable"}).cell), IsEmpty());
}

}  // namespace
}  // namespace squall::sim
