#include "squall/sim/network/competition/competition.hpp"

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Sparse probes go down a bottleneck of 4 Mbit/s, beside these.
std::string probes_beside(const std::string& competing) {
  return R"("transports": [{"type": "udp"}], "runs": 1, "drain": "3s",
      "traffic": [{"from": "server", "rate": 20, "arrival": "poisson", "size": 20, "reliability": "unreliable"}],
      "link": {"down": {"rate": "4Mbit/s", "queue": 100000, "competing": [)" +
         competing + "]}}";
}
const std::string beside_a_download = probes_beside(R"({"type": "tcp"})");

TEST(Competition, ADownloadFillsTheLinkAndMostOfItsQueue) {
  const Played played(beside_a_download);
  EXPECT_NEAR(played["competing.kbit_per_second"], 4000 * 1448.0 / 1500, 40);
  EXPECT_GT(played["latency_ms.p50"], 20 + 0.6 * 200);
  EXPECT_LE(played["latency_ms.max"], 20 + 200);
  EXPECT_EQ(played["wire.datagrams"], played["messages.sent"]) << "only the game's are counted";
}

TEST(Competition, UnderFqCodelTheGameHardlyNoticesIt) {
  const Played played(beside_a_download, {"link.discipline=fq_codel"});
  EXPECT_LT(played["latency_ms.p99"], 20 + 2 * 3.1);
  EXPECT_GT(played["competing.kbit_per_second"], 3500);
}

TEST(Competition, AConstantFlowKeepsItsRateWhileItIsOn) {
  const Played played(probes_beside(
      R"({"type": "constant", "count": 2, "rate": "1Mbit/s", "at": "1s", "for": "1s", "every": "4s"})"));
  EXPECT_NEAR(played["competing.kbit_per_second"], 2000 * 0.25 * 1472 / 1500, 2);
}

TEST(Competition, AcksGoTheOtherWayAndMeetWhatIsThere) {
  EXPECT_LT(Played(beside_a_download, {"link.up.rate=20kbit/s"})["competing.kbit_per_second"],
            3000);
  EXPECT_LT(Played(beside_a_download, {"link.up.loss=1"})["competing.kbit_per_second"], 10);
}

TEST(Competition, ItMovesNoneOfTheGamesOwnLosses) {
  const std::string light = probes_beside(R"({"type": "constant", "rate": "1Mbit/s"})");
  EXPECT_EQ(Played(light, {"link.loss=20%"})["messages.lost"],
            Played(light, {"link.loss=20%", "link.down.competing=[]"})["messages.lost"]);
}

TEST(Competition, ItSharesALinkThatLiesBehindAnEgress) {
  for (const std::string discipline : {"fifo", "fq_codel"}) {
    const Played played(beside_a_download, {"server.egress.rate=50kbit/s", "clients=2",
                                            "duration=5s", "link.discipline=" + discipline});
    EXPECT_GT(played["competing.kbit_per_second"], 3300) << discipline;
    EXPECT_GE(played["latency_ms.min"], 20 + 48 * 8 / 50.0) << discipline;
    EXPECT_EQ(played["link.down.overtaking"], 0) << discipline;
  }
}

TEST(Competition, WhatAQueueHoldsIsNotTakenForAResend) {
  const Played played(
      R"("transports": [{"type": "mercury", "regular": false, "min_resend_delay": "60s"}],
      "server": {"egress": {"rate": "100kbit/s", "queue": 3000}}, "link": {"rate": "1Mbit/s", "discipline": "fq_codel"},
      "duration": "100ms", "traffic": [{"from": "server", "rate": 100, "burst": 10, "size": 1000}])");
  EXPECT_GT(played["wire.dropped_egress"], 0);
  EXPECT_EQ(played["wire.retransmits"], 0);
}

TEST(Competition, WhatAQueueHoldsOverAResetIsNotJudgedByTheNewNumbers) {
  const Played played(
      R"("transports": [{"type": "mercury", "regular": false, "channels": 1, "window": 1}],
      "link": {"rate": "100kbit/s", "discipline": "fq_codel"}, "events": [{"at": "1200ms", "do": "reset"}],
      "traffic": [{"messages": [{"at": "1s", "size": 4000}]}])");
  EXPECT_EQ(played["messages.abandoned"], played["messages.sent"]);
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
}

TEST(Competition, WhatAQueueStillHoldsWhenTheLinkTurnsPerfectIsJudgedFairly) {
  const std::string crowded = R"("duration": "200ms", "drain": "0s",
      "traffic": [{"rate": 80, "size": 255}], "link": {"rate": "100kbit/s", "discipline": "fq_codel", )";
  const Played lossy(crowded + R"("script": [{"direction": "up", "datagram": 1, "do": "drop"}]},
      "transports": [{"type": "mercury", "window": 16}])");
  EXPECT_THAT(lossy.cell.tally.violations, IsEmpty());
  const Played sound(crowded + R"("loss": 0}, "transports": [{"type": "mercury"}])");
  EXPECT_EQ(sound["wire.retransmits"], 0);
}

TEST(Competition, TimersThatFollowedAQueuesBacklogAreWaitedFor) {
  const Played played(R"("duration": "700ms", "drain": "0s", "runs": 10,
      "transports": [{"type": "mercury", "server": {"window": 1, "max_overflow": 2},
                      "client": {"regular": false}, "resend_check": "100ms"}],
      "link": {"delay": "108ms", "loss": "10%", "rate": "64kbit/s", "queue": "unlimited"},
      "traffic": [{"reliability": "unreliable", "rate": 400, "size": 4000}, {"rate": 150, "size": 8}])");
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
}

TEST(Competition, AnswersToABacklogAreNoUnrest) {
  const Played played(R"("duration": "100ms", "drain": "9s",
      "transports": [{"type": "mercury", "preset": "internal", "client": {"regular": false}, "mtu": 52, "min_resend_delay": "200ms"}],
      "client": {"stalls": {"at": "0s", "for": "9s"}, "reads": 4, "socket_buffer": 100000000},
      "traffic": [{"from": "server", "messages": [{"at": "0s", "size": 90000}]}])");
  EXPECT_GT(played["counters.whole_resends"], 110'000);
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
}

TEST(Competition, KeysThatWouldDoNothingAreRefused) {
  const auto objection = [](const std::string& link) { return objection_to("\"link\": " + link); };
  EXPECT_THAT(objection(R"({"competing": [{"type": "tcp"}]})"),
              HasSubstr("link.competing: does nothing"));
  EXPECT_THAT(objection(R"({"competing": [{"type": "tcp"}], "down": {"rate": "1Mbit/s"}})"),
              HasSubstr("put it under \"down\""));
  EXPECT_THAT(objection(R"({"up": {"discipline": "fq_codel"}})"),
              HasSubstr("link.up.discipline: does nothing"));
  EXPECT_THAT(objection(R"({"rate": "1Mbit/s", "competing": [{"type": "constant"}]})"),
              HasSubstr("rate: is missing"));
  EXPECT_THAT(objection(R"({"rate": "1000Gbit/s", "competing": [{"type": "tcp"}]})"),
              HasSubstr("total work"));
}

}  // namespace
}  // namespace squall::sim
