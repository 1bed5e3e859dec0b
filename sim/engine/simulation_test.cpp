#include "squall/reports/result/flaws.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(Simulation, LatencyIsTheDelayAndTheWaitForATick) {
  const Played played("");
  EXPECT_NEAR(played["latency_ms.mean"], 25, 0.3);
  EXPECT_GE(played["latency_ms.min"], 20);
  EXPECT_LE(played["latency_ms.max"], 30);
  EXPECT_EQ(played["wire.retransmits"], 0);
  EXPECT_NEAR(played["wire.bytes_per_message"], 100 + 24 + 24, 0.2);
}

TEST(Simulation, ADeadlineIsCountedExactly) {
  const Played played(R"("deadlines": ["19.999999ms", "20ms"])", {"transports.flush_on_send=true"});
  EXPECT_EQ(played["within.19.999999ms.share"], 0);
  EXPECT_EQ(played["within.20ms.share"], 1);
}

TEST(Simulation, TrafficHasItsRateBurstsAndSizes) {
  const Played played(
      R"("traffic": [{"name": "a", "rate": 30, "burst": 3, "size": {"min": 1, "max": 99}}])");
  EXPECT_EQ(played["messages.sent"], 2 * 20 * 30);
  EXPECT_NEAR(played["wire.datagrams"], 2 * 2 * 20 * 10, 4);
  EXPECT_NEAR(played["wire.bytes_per_message"], 50 + 48, 3.5);
}

TEST(Simulation, AReplyGivesARoundTripAndIsNotAMessage) {
  const Played played(R"("traffic": [{"name": "a", "rate": 10, "size": 8, "reply": 8}])",
                      {"transports.flush_on_send=true"});
  EXPECT_EQ(played["flows.a.round_trip_ms.p50"], 40);
  EXPECT_EQ(played["messages.sent"], 400);
}

TEST(Simulation, EveryTransportMeetsTheSameTraffic) {
  EXPECT_EQ(Played("")["messages.sent"],
            Played(R"("transports": [{"type": "tcp"}], "link": {"loss": 0.1})")["messages.sent"]);
}

TEST(Simulation, WhatIsOnlyLateIsNoViolation) {
  for (const char* type : {"kcp", "mercury", "tcp"}) {
    const Played played(R"("link": {"loss": 1}, "drain": "10min")",
                        {std::string(R"(transports=[{"type": ")") + type + "\"}]"});
    EXPECT_EQ(played["messages.delivered"], 0);
    EXPECT_THAT(played.cell.tally.violations, IsEmpty()) << type;
  }
}

TEST(Simulation, NorIsAMessageThatNeedsARoundTripForEachPiece) {
  for (
      const char* keys :
      {R"("transports": [{"type": "mercury", "window": 1, "mtu": 576}], "link": {"delay": "5s"}, "traffic": [{"rate": 50, "size": 1400, "burst": 50}])",
       R"("transports": [{"type": "kcp", "mtu": 100}], "link": {"delay": "60s"}, "traffic": [{"rate": 2, "size": 1400}])",
       R"("transports": [{"type": "kcp", "send_window": 1, "session": {"timeout": "1h"}}], "link": {"delay": "20s"}, "traffic": [{"rate": 1, "size": 50000}])"}) {
    const Played played(keys, {"duration=2s"});
    EXPECT_THAT(played.cell.tally.failed_runs, IsEmpty()) << keys;
    EXPECT_EQ(played["messages.late"], played["messages.sent"]) << keys;
  }
}

TEST(Simulation, WhatIsSentWhileMessagesWaitIsNoUnrest) {
  // The address changes faster than a round trip, so nothing reaches the client for a long time.
  const Played played(
      R"("duration": "5s", "drain": "0s", "transports": [{"type": "kcp", "session": {"timeout": "10min"}}],
      "traffic": [{"rate": 10, "size": 100}], "events": [{"at": "2s", "do": "switch_address", "every": "30ms"}])");
  EXPECT_THAT(played.cell.tally.failed_runs, IsEmpty());
  EXPECT_EQ(played["messages.delivered"] + played["messages.late"], 100);
}

TEST(Simulation, ASessionThatCanOnlyResendSurvivesANewAddress) {
  const Played played(
      R"("runs": 50, "transports": [{"type": "kcp", "preset": "turbo-cc", "session": true}],
      "traffic": [{"rate": 10, "size": 100}], "events": [{"at": "2s", "do": "switch_address"}])");
  EXPECT_EQ(played["sessions.survival"], 1);
  EXPECT_EQ(played["messages.delivered"], played["messages.sent"]);
  EXPECT_GT(played["counters.path_challenges"], 0);
}

TEST(Simulation, AnUndeliveredMessageIsLostOrLate) {
  const Played played(
      R"("runs": 1, "duration": "2s", "drain": "0s", "transports": [{"type": "mercury", "regular": false}],
      "traffic": [{"name": "a", "reliability": "unreliable", "messages": [{"at": "1s", "size": 9}, {"at": "1.5s", "size": 9}, {"at": "1.99s", "size": 9}]},
                  {"name": "b", "messages": [{"at": "1.995s", "size": 9}]}],
      "link": {"script": [{"direction": "up", "datagram": 1, "do": "drop"}, {"direction": "up", "datagram": 4, "do": "drop"}]})");
  for (const char* outcome :
       {"a.messages.lost", "a.messages.delivered", "a.messages.late", "b.messages.late"})
    EXPECT_EQ(played[std::string("flows.") + outcome], 1) << outcome;
  EXPECT_EQ(played["flows.b.messages.lost"], 0);
  EXPECT_THAT(flaws_of(played.cell), IsEmpty()) << "a short drain is no fault of the transport's";
}

TEST(Simulation, WhatHadToArriveAndDidNotDisqualifies) {
  const auto flaws = [](const std::string& keys) {
    return tell_flaws(flaws_of(Played(keys).cell));
  };
  EXPECT_EQ(
      flaws(
          R"("link": {"rate": "10kbit/s"}, "traffic": [{"name": "level", "messages": [{"at": "0s", "size": 99000}]}])"),
      "did not deliver 2 of 2 messages of level");
  const std::string unreliable =
      R"("transports": [{"type": "mercury"}], "traffic": [{"name": "snap", "rate": 1, "size": 1300, "reliability": "unreliable"}], )";
  EXPECT_EQ(flaws(unreliable + R"("link": {"loss": 0.5})"), "");
  EXPECT_EQ(flaws(unreliable + R"("link": {"mtu": 1280})"),
            "did not deliver 40 of 40 messages of snap");
  EXPECT_EQ(flaws(R"("traffic": [{"name": "ask", "rate": 1, "size": 9, "reply": 200000}])"),
            "refused 40 of 40 messages of ask or their replies");
  EXPECT_EQ(
      flaws(
          R"("clients": 2, "transports": [{"type": "kcp", "preset": "turbo", "session": {"reject": "50%"}}], "events": [{"at": "5s", "do": "disconnect"}])"),
      "")
      << "the scenario asked for both";
}

TEST(Simulation, TheWireCountsEachDatagramHeaderAndDamagedCopyOnce) {
  const std::string keys =
      R"("runs": 1, "drain": "0s", "traffic": [{"from": "server", "messages": [{"at": "1s", "size": 1300}]}], )";
  const Played split(keys + R"("link": {"mtu": 576, "oversize": "fragment"})");
  EXPECT_EQ(split["wire.ip_bytes"], split["wire.bytes"] + 2 * 28 + 2 * 20);
  const Played damaged(keys + R"("link": {"duplicate": 1, "corrupt": 1})");
  EXPECT_EQ(damaged["wire.corrupted"], 2 * damaged["wire.datagrams"]);

  const auto dropped_at_a_dead_address = [&](const char* duplicate) {
    return Played(
        keys +
            R"("duration": "1500ms", "link": {"delay": "300ms"}, "events": [{"at": "1100ms", "do": "switch_address"}])",
        {"transports.session=true", "transports.min_rto=5s", duplicate})["wire.dropped"];
  };
  EXPECT_GT(dropped_at_a_dead_address("link.duplicate=0"), 0);
  EXPECT_EQ(dropped_at_a_dead_address("link.down.duplicate=1"),
            dropped_at_a_dead_address("link.duplicate=0"));
}

TEST(Simulation, ALastPacketThatIsNeverRecoveredIsOne) {
  const Played played(
      R"("transports": [{"type": "mercury", "tail_probe": false}], "traffic": [{"messages": [{"at": "1s", "size": 9}]}],
                         "link": {"script": [{"direction": "up", "datagram": 1, "do": "drop"}]})");
  EXPECT_EQ(played["failed_runs.delivery"], 2);
}

TEST(Simulation, AResendIsSpuriousOnlyIfACopyGotThrough) {
  const auto after_dropping = [](const std::string& direction) {
    return Played(R"("runs": 1, "traffic": [{"messages": [{"at": "1s", "size": 9}]}],
                     "link": {"script": [{"datagram": 1, "do": "drop", "direction": ")" +
                  direction + "\"}]}")
        .cell.tally.wire;
  };
  EXPECT_EQ(after_dropping("up").retransmits, 1);
  EXPECT_EQ(after_dropping("up").spurious_retransmits, 0);
  EXPECT_EQ(after_dropping("down").spurious_retransmits, 1);
}

TEST(Simulation, ExternalSparesBytesAndInternalDeliversAll) {
  const std::string keys = R"("link": {"loss": 0.1}, "transports": [{"type": "mercury"}],
      "traffic": [{"name": "positions", "rate": 60, "size": 200, "reliability": "unreliable"}, {"name": "events", "rate": 20, "size": 40}])";
  const Played external(keys);
  const Played internal(keys, {"transports.preset=internal"});
  EXPECT_NEAR(external["flows.positions.messages.delivered"], 0.9 * 2400, 60);
  EXPECT_EQ(internal["flows.positions.messages.delivered"], 2400);
  EXPECT_LT(external["wire.bytes"], 0.93 * internal["wire.bytes"]);
}

TEST(Simulation, OffloadsLoseNothingAndResetsAbandon) {
  const std::string keys =
      R"("link": {"loss": 0.1}, "transports": [{"type": "mercury", "channels": 1}], "events": [{"at": "1s", "every": "2s", "do": "offload"}])";
  const Played offloaded(keys);
  EXPECT_EQ(offloaded["counters.offloads"], 20);
  EXPECT_EQ(offloaded["messages.delivered"], offloaded["messages.sent"]);
  const Played reset(keys, {"events.0.do=reset"});
  EXPECT_GT(reset["messages.abandoned"], 0);
  EXPECT_EQ(reset["messages.delivered"] + reset["messages.abandoned"], reset["messages.sent"]);
  EXPECT_FALSE(offloaded.result.failed() || reset.result.failed());
}

TEST(Simulation, SessionsAreRejectedClosedAndReopened) {
  const Played played(R"("runs": 1, "clients": 10, "server": {"instances": 3},
      "events": [{"at": "5s", "do": "disconnect"}, {"at": "10s", "do": "reconnect"}])",
                      {"transports.session.reject=20%"});
  EXPECT_EQ(played["sessions.opened"], 16);
  EXPECT_EQ(played["sessions.survival"], 1);
  EXPECT_EQ(played["sessions.rejected"], 4);
  EXPECT_NEAR(played["messages.delivered"] / played["messages.sent"], 0.8 * 0.75, 0.02);
}

TEST(Simulation, EachGroupHasItsOwnLink) {
  const Played played(
      R"("clients": [{"name": "near", "count": 3}, {"name": "far", "count": 1, "link": {"delay": "200ms"}}])");
  EXPECT_EQ(played["groups.near.within.50ms.share"], 1);
  EXPECT_EQ(played["groups.far.within.100ms.share"], 0);
  EXPECT_EQ(played.cell.tally.worst.at(0).client, 3);
}

TEST(Simulation, TheEgressIsSharedByABroadcast) {
  const Played played(R"("clients": 10, "server": {"egress": {"rate": "1Mbit/s"}},
      "traffic": [{"from": "server", "broadcast": true, "rate": 5, "size": 948}])",
                      {"transports.flush_on_send=true", "transports.min_rto=1s"});
  EXPECT_NEAR(played["egress.utilization"], 0.4, 0.005);
  EXPECT_EQ(played["latency_ms.max"], 20 + 10 * 8);
}

TEST(Simulation, ALateServerIsLateAndAStalledOneWaits) {
  const std::string down_flow =
      R"("traffic": [{"from": "server", "rate": 5, "arrival": "poisson", "size": 9}], )";
  EXPECT_NEAR(Played(down_flow + R"("server": {"lateness": "7ms"})")["latency_ms.mean"], 25 + 7,
              1.2);
  EXPECT_NEAR(Played(R"("server": {"stalls": [{"at": "5s", "for": "1s"}]})")["latency_ms.max"],
              1000, 60);
}

TEST(Simulation, AnOverloadedEnetRefusesInsteadOfQueueingWithoutEnd) {
  const Played played(
      R"("runs": 1, "transports": [{"type": "enet"}], "traffic": [{"rate": 250, "burst": 5000, "size": 9}])");
  EXPECT_EQ(played["messages.delivered"], 4096);
  EXPECT_EQ(played["messages.refused"], 904);
}

TEST(Simulation, ARetuneChangesALiveConnection) {
  EXPECT_NEAR(Played(R"("events": [{"at": "10s", "do": "retune", "nodelay": [-1, 100, -1, -1]}])")
                  ["latency_ms.mean"],
              (25 + 70) / 2.0, 3);
}

TEST(Simulation, KnowsFromWhatClientsShareWhetherTheyMeet) {
  const auto couples = [](const std::string& keys) {
    const Study study = study_with(keys);
    return Simulation({study.first(), study.cells[0].protocol(), 1}).couples_clients();
  };
  const std::string service = R"("transports": [{"type": "kcp", "session": true}])";
  const std::string late = R"("server": {"lateness": "1ms"})";
  EXPECT_FALSE(couples(service));
  EXPECT_FALSE(couples(late));
  EXPECT_TRUE(couples(service + "," + late));
  EXPECT_TRUE(couples(R"("server": {"egress": {"rate": "1Gbit/s"}})"));
}

TEST(Batch, RunningIndependentClientsApartNeverShows) {
  const Study study = study_with(R"("duration": "5s", "server": {"instances": 3},
      "clients": [{"name": "a", "count": 13}, {"name": "b", "count": 10, "link": {"profile": "poor-mobile"}}],
      "transports": [{"type": "kcp", "session": {"reject": "10%", "timeout": "2500ms"}}, {"type": "mercury", "channels": 1}, {"type": "tcp"}, {"type": "enet"}],
      "traffic": [{"rate": 20, "size": 9, "reply": 9}, {"from": "server", "broadcast": true, "rate": 9, "size": 2000, "reliability": "unreliable"}],
      "events": [{"at": "1s", "do": "reconnect", "group": "b", "share": 0.5}, {"at": "2s", "do": "reset", "share": 0.3}])");
  // A watched run has all its clients together.
  EXPECT_EQ(to_json(run_study(study, {.jobs = 24})),
            to_json(run_study(study, {.observer = [](const Happening&) {}})));
}

TEST(Batch, NorDoesScoutingAheadOfACrowd) {
  const Study study =
      study_with(R"("runs": 1, "duration": "500ms", "drain": "500ms", "clients": 1001,
      "server": {"instances": 2}, "link": {"loss": 0.05, "duplicate": 0.05},
      "transports": [{"type": "kcp", "preset": "turbo", "session": true}, {"type": "tcp"}, {"type": "kcp", "filters": [{"type": "fec"}]}],
      "traffic": [{"rate": 10, "size": 90, "reply": 9}, {"from": "server", "broadcast": true, "rate": 4, "size": 200}])");
  EXPECT_EQ(to_json(run_study(study)),
            to_json(run_study(study, {.observer = [](const Happening&) {}})));
}

TEST(Batch, ThreadsAndShardsNeverShow) {
  const Study study = study_with(
      R"("runs": 5, "duration": "2s", "sweep": {"link.corrupt": [0, 0.1]}, "expect": [{"metric": "latency_ms.p99", "max": "1s"}])");
  const std::string whole = to_json(run_study(study));
  EXPECT_EQ(to_json(run_study(study, {.jobs = 8})), whole);
  std::vector<std::pair<std::string, reports::Result>> shards;
  for (const std::uint64_t index : {3U, 1U, 2U}) {
    shards.emplace_back("", reports::result_from_json(Json::parse(
                                to_json(run_study(study, {.shard = reports::Shard{index, 3}})))));
  }
  EXPECT_EQ(to_json(merge_shards(shards)), whole);
}

}  // namespace
}  // namespace squall::sim
