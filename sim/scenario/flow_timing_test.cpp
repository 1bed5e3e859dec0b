#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// One flow on bare datagrams, over a path of 20 ms.
std::string timed_flow(const std::string& flow, const std::string& more = "") {
  return R"("runs": 1, "duration": "10s", "transports": [{"type": "udp"}],
            "clients": [{"name": "a", "count": 1}, {"name": "b", "count": 3}],
            "traffic": [{"name": "f", )" +
         flow + "}" + more + "]";
}

TEST(FlowTiming, AFlowRunsFromItsStartForItsLengthAndItsEndIsNoFreeze) {
  const Played played(
      timed_flow(R"("rate": 50, "size": 9, "at": "2s", "for": "3s", "group": "B")"));
  EXPECT_EQ(played["groups.a.messages.sent"], 0);
  EXPECT_EQ(played["groups.b.flows.f.messages.sent"], 3 * 150);
  EXPECT_EQ(played["flows.f.freezes.per_minute"], 0);
  EXPECT_NEAR(played["flows.f.staleness_ms.max"], 40, 0.01);
}

TEST(FlowTiming, EachClientsMessagesComeLaterByTheStagger) {
  for (const char* arrival : {"periodic", "poisson"}) {
    const Study study = study_with(timed_flow(
        std::string(R"("rate": 2, "size": 9, "at": "1s", "stagger": "30ms", "arrival": ")") +
        arrival + '"'));
    const Scenario& scenario = study.first();
    const Flow& flow = scenario.flows[0];
    Source first(flow, 1, 0);
    Source last(flow, 1, 3, {}, scenario.lag_of(flow, 3));
    for (int i = 0; i < 5; ++i, first.advance(), last.advance()) {
      EXPECT_GE(first.next().at, 1s);
      EXPECT_NEAR(static_cast<double>((last.next().at - first.next().at).count()), 90e6, 1);
    }
  }
}

TEST(FlowTiming, PacedPiecesPassAPolicerThatABurstDoesNot) {
  const std::string keys = timed_flow(R"("at": "1s", "size": 100000, "split": 1000)") +
                           R"(, "link": {"policer": {"rate": "1Mbit/s", "burst": 5140}})";
  const Played burst(keys);
  EXPECT_EQ(burst["messages.sent"], 4);
  EXPECT_EQ(burst["counters.policed"], 4 * 95);
  const Played paced(keys, {"traffic.pace=800kbit/s"});
  EXPECT_EQ(paced["delivered.share"], 1);
  EXPECT_EQ(paced["latency_ms.max"], 99 * 10 + 20);
  EXPECT_THAT(paced.findings(), testing::IsEmpty());
}

TEST(FlowTiming, APolicerPassesItsRateAndDelaysNothing) {
  const Played played(timed_flow(R"("rate": 1000, "size": 222, "reliability": "unreliable")") +
                      R"(, "link": {"up": {"policer": {"rate": "1Mbit/s", "burst": 2500}}})");
  EXPECT_NEAR(played["messages.delivered"], 4 * (5000 + 10), 4);
  EXPECT_EQ(played["latency_ms.max"], 20);
  EXPECT_EQ(played["wire.up.kbit_per_second"], 2000);
  EXPECT_EQ(played["groups.b.wire.down.kbit_per_second"], 0);
}

TEST(FlowTiming, WhatThePaceHasNotHandedOverByTheEndIsLate) {
  const Played played(
      timed_flow(
          R"("rate": 1, "size": 1000, "split": 100, "pace": "8kbit/s", "stagger": "0s", "at": "0.5s")"),
      {"drain=0s"});
  EXPECT_EQ(played["messages.sent"], 4 * 10);
  EXPECT_EQ(played["messages.late"], 4);
}

TEST(FlowTiming, AClosedLoopMakesOneMessageInEachRoundTrip) {
  const std::string keys = timed_flow(R"("arrival": "after_reply", "size": 9, "reply": 9)");
  EXPECT_EQ(Played(keys)["messages.sent"], 4 * 10'000 / 40);
  EXPECT_EQ(Played(keys, {"link.delay=0ms", "duration=2ms"})["messages.sent"], 4 * 1000);
}

TEST(FlowTiming, ACarrierHoldsAllThatIsNotAcknowledged) {
  const std::string flow =
      R"("rate": 100, "size": 10, "history": "until_acked", "reliability": "unreliable")";
  const Played clean(timed_flow(flow), {"link.delay=22ms"});
  // Five are made in a round trip, and 28 bytes are headers.
  EXPECT_NEAR(clean["wire.up.kbit_per_second"], 0.8 * (5 * 10 + 28), 0.1);
  const Played cut(timed_flow(flow), {R"(link.timeline=[{"at": "2s", "for": "1s", "loss": 1}])"});
  EXPECT_EQ(cut["delivered.share"], 1);
  EXPECT_NEAR(cut["latency_ms.max"], 1020, 0.01);
}

TEST(FlowTiming, AStreamTheOtherWayCarriesTheAcknowledgements) {
  const Played played(
      timed_flow(
          R"("rate": 100, "size": 10, "history": "until_acked", "reliability": "unreliable")",
          R"(, {"name": "back", "from": "server", "rate": 20, "size": 72, "reliability": "unreliable"})"),
      {"link.loss=0.3"});
  EXPECT_EQ(played["wire.down.kbit_per_second"], 16);
  EXPECT_GT(played["groups.b.flows.f.delivered.share"], 0.998);
}

TEST(FlowTiming, KeysThatCannotActAreRefused) {
  for (const auto& [flow, why] : std::vector<std::pair<std::string, std::string>>{
           {R"("rate": 1, "size": 9, "at": "10s")", "traffic.0.at: is not before"},
           {R"("at": "1s", "size": 9, "for": "1s")", "traffic.0.for: needs"},
           {R"("at": "1s", "size": 9, "stagger": "3s")", "last client's message at 10s"},
           {R"("rate": 1, "size": 9, "group": "c")", "is not a group"},
           {R"("rate": 1, "size": 9, "pace": "1Mbit/s")", "needs \"split\""},
           {R"("rate": 10, "size": 9000, "split": 900, "pace": "100kbit/s")", "720kbit/s"},
           {R"("size": 9, "arrival": "after_reply")", "needs a \"reply\""},
           {R"("size": 9, "reply": 9, "rate": 1, "arrival": "after_reply")",
            "traffic.0.rate: cannot go"},
           {R"("rate": 1, "size": 9, "history": "all")", "until_acked"}})
    EXPECT_THAT(objection_to(timed_flow(flow)), testing::HasSubstr(why));
}

}  // namespace
}  // namespace squall::sim
