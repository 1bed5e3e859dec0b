#include <fmt/format.h>

#include "squall/sim/analysis/symptom_test.hpp"

namespace squall::sim {
namespace {

/// ENet with these options, and messages both ways that fill its datagrams.
std::string enet_with_large_messages(const std::string& options) {
  return fmt::format(R"("runs": 1, "transports": [{{"type": "enet", {}}}],
                        "traffic": [{{"rate": 5, "size": 3000, "reply": 3000}}])",
                     options);
}

constexpr const char* rising_delay = R"("transports": [{"type": "enet"}], "duration": "40s",
    "link": {"delay": "1ms", "timeline": [{"at": "15s", "for": "3s", "every": "15s", "delay": "40ms"}]},
    "traffic": [{"rate": 25, "size": 40, "reliability": "unreliable"}, {"rate": 20, "size": 9}])";

TEST(Enet, CountsWhatItsThrottleDiscardsAndNothingElse) {
  const Played played(rising_delay);
  EXPECT_GT(played["counters.throttled"], 0);
  EXPECT_EQ(played["counters.throttled"], played["messages.lost"]);
  const Played cut_off(rising_delay,
                       {R"(link.timeline=[{"at": "1s", "loss": 1}])", "traffic.0.rate=1000"});
  EXPECT_EQ(cut_off["sessions.survival"], 0);
  EXPECT_EQ(cut_off["counters.throttled"], 0);
}

TEST(Enet, BothEndsAreHeldToTheClientsMtu) {
  for (const char* checksum : {"none", "crc32c"}) {
    for (const auto& [client, server] : {std::pair(1400U, 600U), std::pair(600U, 1400U)}) {
      const std::string keys = enet_with_large_messages(
          fmt::format(R"("checksum": "{}", "client": {{"mtu": {}}}, "server": {{"mtu": {}}})",
                      checksum, client, server));
      for (const Promises& end : study_with(keys).cells[0].protocol().promises())
        EXPECT_EQ(end.mtu, client);
      const Played played(keys);
      EXPECT_FALSE(played.cell.failed()) << keys;
      EXPECT_THAT(played.findings(), ElementsAre("server-mtu-ignored"));
    }
  }
}

TEST(Enet, EachOfItsFindingsFiresUntilCured) {
  expect_each_fires_until_cured(
      finding_ids_of(transport_type("enet")),
      {
          {"throttle-discards", rising_delay, "link.timeline=[]"},
          {"server-mtu-ignored",
           R"("transports": [{"type": "enet", "client": {"mtu": 600}, "server": {"mtu": 1000}}])",
           "transports.server.mtu=600"},
      });
}

TEST(Enet, AClientsMtuAloneIsNoCauseForAWarning) {
  EXPECT_THAT(Played(enet_with_large_messages(R"("client": {"mtu": 600})")).findings(), IsEmpty());
}

TEST(Enet, AServerThatMishearsTheClientsMtuBreaksIt) {
  // The connect's MTU is bytes 12 to 15. This adds 1024.
  const Played played(enet_with_large_messages(R"("mtu": 600)") + R"(,
      "link": {"script": [{"direction": "up", "datagram": 1, "do": "corrupt", "bit": 114}]})");
  ASSERT_FALSE(played.cell.tally.violations.empty());
  EXPECT_EQ(played.cell.tally.violations[0].property, "mtu");
  EXPECT_THAT(played.cell.tally.violations[0].detail, HasSubstr("1624"));
}

TEST(Enet, WhileAcksArriveItsFiveSecondsBoundOneResendsWait) {
  // Only the large message is lost, at the MTU. Small ones are acknowledged all along.
  const auto survival = [](const char* outage) {
    return Played(fmt::format(R"("runs": 1, "transports": [{{"type": "enet"}}],
        "traffic": [{{"rate": 20, "size": 9}}, {{"messages": [{{"at": "10s", "size": 1300}}]}}], "duration": "40s",
        "link": {{"oversize": "drop", "timeline": [{{"at": "9s", "for": "{}", "mtu": 1000}}]}})",
                              outage))["sessions.survival"];
  };
  EXPECT_EQ(survival("6100ms"), 1);
  EXPECT_EQ(survival("20s"), 0);
}

}  // namespace
}  // namespace squall::sim
