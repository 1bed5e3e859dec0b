#include <cmath>

#include "squall/reports/render/render.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Bare datagrams on a path of 30 ms, so that all follows from the link.
Played bare_flow(const std::string& flow, const std::string& link = "",
                 const char* duration = "600s") {
  return Played(R"("transports": [{"type": "udp"}], "link": {"delay": "30ms")" + link +
                    R"(}, "traffic": [{"name": "f", "reliability": "unreliable", )" + flow + "}]",
                {std::string("duration=") + duration});
}

TEST(Feel, OnAPerfectLinkTheAgeRisesEvenlyFromTheDelayByOnePeriod) {
  const Played played = bare_flow(R"("rate": 20, "size": 9)");
  EXPECT_NEAR(played["flows.f.staleness_ms.mean"], 55, 0.01);
  EXPECT_NEAR(played["flows.f.staleness_ms.p50"], 55, 0.4);
  EXPECT_NEAR(played["flows.f.staleness_ms.p99"], 79.5, 0.4);
  EXPECT_NEAR(played["flows.f.staleness_ms.max"], 80, 0.01);
  EXPECT_NEAR(played["flows.f.interpolation_buffer_ms.p99"], 49.5, 0.4);
  EXPECT_EQ(played["flows.f.freezes.per_minute"], 0);
}

TEST(Feel, UnderIndependentLossTheGapsAreGeometric) {
  // With a period of 40 ms, a freeze takes two losses in a row after a delivery.
  const Played played = bare_flow(R"("rate": 25, "size": 9)", R"(, "loss": 0.2)", "3000s");
  EXPECT_NEAR(played["flows.f.freezes.per_minute"], 1500 * 0.8 * 0.2 * 0.2, 1.5);
  EXPECT_NEAR(played["flows.f.staleness_ms.mean"], 30 + 20 + 40 * 0.2 / 0.8, 0.3);
  // The age passes 30 + 40 (k + u) for a share 0.2^k (1 - 0.8 u) of the time.
  EXPECT_NEAR(played["flows.f.staleness_ms.p99"], 30 + 40 * 2.9375, 2.5);
  EXPECT_NEAR(played["flows.f.interpolation_buffer_ms.p999"], 40 * 4.46875, 5);
}

TEST(Feel, ASendersOwnSilenceAgesTheStateButIsNoFreeze) {
  const Played played = bare_flow(R"("rate": 5, "arrival": "poisson", "size": 9)", "", "6000s");
  EXPECT_NEAR(played["flows.f.staleness_ms.mean"], 30 + 200, 5);
  EXPECT_NEAR(played["flows.f.staleness_ms.p99"], 30 + 200 * std::log(100), 40);
  EXPECT_EQ(played["flows.f.freezes.per_minute"], 0);
  EXPECT_EQ(bare_flow(R"("rate": 2, "size": 9)")["flows.f.freezes.per_minute"], 0);
}

TEST(Feel, AnOutageIsOneFreezeEvenIfItNeverEnds) {
  const char* outage = R"(, "timeline": [{"at": "10s", "for": "1s", "loss": 1}])";
  const Played played = bare_flow(R"("rate": 20, "size": 9)", outage, "30s");
  EXPECT_EQ(played["flows.f.freezes.per_minute"], 2);
  EXPECT_NEAR(played["flows.f.freezes.longest_ms"], 1050, 0.01);
  EXPECT_EQ(bare_flow(R"("rate": 20, "size": 9, "freeze_after": "2s")", outage,
                      "30s")["flows.f.freezes.per_minute"],
            0);
  const Played dead =
      bare_flow(R"("rate": 20, "size": 9)", R"(, "timeline": [{"at": "10s", "loss": 1}])", "30s");
  EXPECT_EQ(dead["flows.f.freezes.per_minute"], 2);
  EXPECT_NEAR(dead["flows.f.freezes.longest_ms"], 20'000, 50);
}

TEST(Feel, AWaitForTheFirstMessageIsFrozenTimeAndSoIsGettingNone) {
  const char* flow = R"("rate": 20, "size": 9)";
  const Played late =
      bare_flow(flow, R"(, "timeline": [{"at": "0s", "for": "5s", "loss": 1}])", "20s");
  EXPECT_EQ(late["flows.f.freezes.per_minute"], 0);
  EXPECT_NEAR(late["flows.f.freezes.share"], 0.25, 0.005);
  const Played halved(
      R"("clients": [{"count": 1}, {"count": 1, "link": {"loss": 1}}], "transports": [{"type": "udp"}])");
  EXPECT_NEAR(halved["flows.input.freezes.share"], 0.5, 0.005);
  EXPECT_EQ(halved["flows.input.freezes.starved_clients"], 2);
  EXPECT_EQ(
      Played(
          R"("clients": 2, "transports": [{"type": "kcp", "preset": "turbo", "session": {"reject": 0.5}}])")
          ["flows.input.freezes.share"],
      0);
}

TEST(RankBy, FewFreezesAreNoLeadForATransportThatStaysFrozen) {
  const Played played(
      R"("rank_by": "flows.f.freezes.per_minute", "runs": 5, "transports": [{"type": "kcp", "preset": "turbo"}, {"type": "udp"}],
      "link": {"mtu": 800}, "traffic": [{"name": "f", "rate": 30, "size": {"min": 300, "max": 990}, "reliability": "unreliable"}])");
  EXPECT_THAT(answer(played.result), testing::StartsWith("There is a trade-off"));
}

TEST(Feel, AnOlderMessageThatComesLateChangesNothing) {
  const char* flow = R"("rate": 20, "size": 9)";
  const Played late = bare_flow(
      flow, R"(, "script": [{"direction": "up", "datagram": 9, "do": "delay", "by": "1s"}])",
      "10s");
  const Played lost =
      bare_flow(flow, R"(, "script": [{"direction": "up", "datagram": 9, "do": "drop"}])", "10s");
  EXPECT_EQ(late["flows.f.staleness_ms.mean"], lost["flows.f.staleness_ms.mean"]);
  EXPECT_GT(late["messages.delivered"], lost["messages.delivered"]);
}

TEST(History, AMessageArrivesWithItsFirstCarrier) {
  const Played played =
      bare_flow(R"("rate": 50, "size": 10, "history": 2, "deadline": "35ms")", R"(, "loss": 0.3)");
  EXPECT_NEAR(played["on_time.share"], 0.7, 0.01);
  EXPECT_NEAR(played["within.50ms.share"], 1 - 0.3 * 0.3, 0.01);
  EXPECT_NEAR(played["delivered.share"], 1 - 0.3 * 0.3 * 0.3, 0.005);
  EXPECT_NEAR(played["wire.bytes"] / played["wire.datagrams"], 30, 0.01);
  EXPECT_EQ(played["messages.duplicated"], 0);
}

TEST(Split, AMessageArrivesWithItsLastPieceOrNotAtAll) {
  const char* flow = R"("rate": 5, "size": 4500, "split": 1000)";
  EXPECT_NEAR(bare_flow(flow, R"(, "loss": 0.1)")["delivered.share"], std::pow(0.9, 5), 0.02);
  const Played narrow = bare_flow(flow, R"(, "rate": "1Mbit/s")", "10s");
  EXPECT_NEAR(narrow["latency_ms.max"], 30 + (4500 + 5 * 28) * 8 / 1000.0, 0.01);
  EXPECT_EQ(narrow["wire.datagrams"], 5 * narrow["messages.sent"]);
}

TEST(Split, CarriesWhatATransportWouldRefuseWholeAndKeepsEveryPromise) {
  for (const char* type : {"kcp", "mercury", "enet", "tcp"}) {
    const Played played(
        R"("link": {"loss": 0.02}, "traffic": [{"messages": [{"at": "1s", "size": 300000}], "split": 1000},
        {"rate": 30, "size": {"min": 1, "max": 40}, "history": 3, "reply": 5}], "transports": [{"type": ")" +
        std::string(type) + "\"}]");
    EXPECT_EQ(played["delivered.share"], 1) << type;
    EXPECT_FALSE(played.cell.failed()) << type;
  }
}

TEST(FlowDeadline, HoldsItsOwnFlowAndLeavesTheOthersToTheLast) {
  const Played played(R"("transports": [{"type": "udp"}], "link": {"delay": "70ms"},
      "traffic": [{"name": "tight", "rate": 10, "size": 9, "deadline": "60ms"}, {"name": "plain", "rate": 30, "size": 9}])");
  EXPECT_EQ(played["flows.tight.on_time.share"], 0);
  EXPECT_EQ(played["on_time.share"], 0.75);
  EXPECT_EQ(played.result.rank_by, "on_time.share");
}

TEST(RankBy, MustNameAFigureThatHasABetterEnd) {
  EXPECT_THAT(objection_to(R"("rank_by": "flows.nobody.freezes.per_minute")"),
              HasSubstr("rank_by"));
  EXPECT_THAT(objection_to(R"("rank_by": "messages.sent")"), HasSubstr("rank_by"));
  EXPECT_EQ(objection_to(R"("rank_by": "Flows.input.Staleness_ms.p99")"), "accepted");
}

}  // namespace
}  // namespace squall::sim
