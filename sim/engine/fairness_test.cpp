#include <fmt/format.h>

#include "squall/sim/play_test.hpp"

// Nobody is favoured by the way that a run is laid out.
namespace squall::sim {
namespace {

std::string two_groups_behind_an_egress(const char* transport, const char* flow,
                                        const char* second_link = "{}") {
  return fmt::format(
      R"("duration": "1s", "drain": "1s", "runs": 4, "transports": [{}], "head_start": {{"client": "1s"}},
         "clients": [{{"name": "first", "count": 12}}, {{"name": "second", "count": 24, "link": {}}}],
         "server": {{"egress": {{"rate": "5Mbit/s"}}}}, "traffic": [{{"from": "server", {}}}])",
      transport, second_link, flow);
}

TEST(TheRound, GivesEqualGroupsEqualWaitsAtTheEgress) {
  for (const char* transport :
       {R"({"type": "udp"})", R"({"type": "kcp", "preset": "turbo"})",
        R"({"type": "kcp", "preset": "turbo", "session": true})", R"({"type": "mercury"})",
        R"({"type": "enet"})", R"({"type": "tcp"})"}) {
    for (const char* flow : {R"("rate": 5, "size": 600, "broadcast": true)",
                             R"("messages": [{"at": "500ms", "size": 600}])"}) {
      const Played played(two_groups_behind_an_egress(transport, flow));
      EXPECT_GT(played["latency_ms.max"] - played["latency_ms.min"], 25) << "a round is long";
      EXPECT_NEAR(played["groups.first.latency_ms.mean"], played["groups.second.latency_ms.mean"],
                  2)
          << transport << flow;
    }
  }
}

TEST(TheRound, DoesNotPutLastThoseWhoConnectedLast) {
  const Played played(two_groups_behind_an_egress(
      R"({"type": "kcp", "preset": "turbo", "session": true})",
      R"("rate": 5, "size": 600, "broadcast": true)", R"({"up": {"delay": "60ms"}})"));
  EXPECT_NEAR(played["groups.first.link.down.delay_ms.p90"],
              played["groups.second.link.down.delay_ms.p90"], 3);
}

TEST(TheRound, SharesOutAFullSocket) {
  const Played played(R"("runs": 8, "duration": "1s", "transports": [{"type": "udp"}],
      "clients": [{"name": "first", "count": 10}, {"name": "second", "count": 10}],
      "server": {"reads": "each_tick", "socket_buffer": 1000},
      "traffic": [{"messages": [{"at": "500ms", "size": 100}], "reliability": "unreliable"}])");
  EXPECT_EQ(played["groups.first.delivered.share"], 0.5);
  EXPECT_EQ(played["groups.second.delivered.share"], 0.5);
}

Played after_a_move(const char* transport, const char* more_events = "") {
  return Played(fmt::format(
      R"("duration": "10s", "drain": "2s", "transports": [{}],
         "events": [{{"at": "2s", "do": "switch_address"}}{}],
         "traffic": [{{"name": "up", "rate": 20, "size": 30, "reliability": "unreliable"}},
                     {{"name": "down", "from": "server", "rate": 20, "size": 30}}])",
      transport, more_events));
}

TEST(ANewAddress, DropsTheSessionsThatCannotFollowAndBreaksNoPromise) {
  for (const char* transport : {R"({"type": "tcp"})", R"({"type": "enet"})", R"({"type": "kcp"})",
                                R"({"type": "kcp", "unreliable": "udp"})", R"({"type": "mercury"})",
                                R"({"type": "mercury", "preset": "internal"})"}) {
    SCOPED_TRACE(transport);
    const Played played = after_a_move(transport);
    EXPECT_EQ(played["sessions.survival"], 0);
    EXPECT_NEAR(played["flows.up.delivered.share"], 0.2, 0.03);
    EXPECT_NEAR(played["flows.down.delivered.share"], 0.2, 0.03);
    EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  }
}

TEST(ANewAddress, IsSurvivedByThoseThatFollowItUnasked) {
  for (const char* transport :
       {R"({"type": "mercury", "channels": 1})", R"({"type": "quic", "idle_timeout": "0s"})"}) {
    SCOPED_TRACE(transport);
    const Played played = after_a_move(transport);
    EXPECT_EQ(played["sessions.survival"], 1);
    EXPECT_EQ(played["flows.down.delivered.share"], 1);
    EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  }
}

TEST(ANewAddress, CanBeConnectedFromAfresh) {
  const Played played = after_a_move(R"({"type": "enet"})", R"(, {"at": "3s", "do": "reconnect"})");
  EXPECT_GT(played["flows.down.delivered.share"], 0.85);
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
}

Played on_enet(const char* computers, const char* flow) {
  return Played(fmt::format(R"("duration": "6s", "runs": 20, "transports": [{{"type": "enet"}}], {},
                               "head_start": {{"client": "900ms", "server": "1s"}},
                               "traffic": [{{"size": 100, {}}}])",
                            computers, flow));
}

TEST(AFlowInStepWithItsSendersTick, WaitsForNoTick) {
  for (const auto& [computers, flow] :
       {std::pair{R"("server": {"tick": "33.333ms"})", R"("from": "server", "rate": 30)"},
        {R"("server": {"tick": "33ms"})", R"("from": "server", "rate": 30)"},
        {R"("tick": "16.667ms")", R"("rate": 20, "history": 2)"},
        {R"("tick": "10ms")", R"("rate": 100)"},
        {R"("tick": "50ms", "clients": 3, "server": {"instances": 2})",
         R"("from": "server", "rate": 20, "broadcast": true)"},
        {R"("tick": "10ms")", R"("rate": 37, "arrival": "tick")"}})
    EXPECT_EQ(on_enet(computers, flow)["latency_ms.max"], 20) << computers << flow;
}

TEST(AFlowInStepWithItsSendersTick, IsSentInTheSameFrameHoweverLateThatIs) {
  EXPECT_EQ(on_enet(R"("client": {"tick": "50ms", "lateness": "7ms"})",
                    R"("rate": 20)")["latency_ms.max"],
            27);
}

TEST(AFlowOnTicks, KeepsItsRateOrTakesTheTicks) {
  EXPECT_NEAR(on_enet(R"("tick": "10ms")", R"("rate": 37, "arrival": "tick")")["messages.sent"],
              20 * 6 * 37, 20);
  EXPECT_EQ(on_enet(R"("tick": "25ms")", R"("arrival": "tick")")["messages.sent"], 20 * 6 * 40);
}

TEST(AFlowOutOfStep, WaitsHalfATick) {
  EXPECT_NEAR(on_enet(R"("tick": "40ms")", R"("rate": 31)")["latency_ms.mean"], 40, 1);
  EXPECT_NEAR(
      on_enet(R"("tick": "40ms")", R"("rate": 25, "arrival": "periodic")")["latency_ms.mean"], 40,
      8);
}

}  // namespace
}  // namespace squall::sim
