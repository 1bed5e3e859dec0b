#include <fmt/format.h>

#include <fstream>
#include <set>

#include "squall/sim/experiments/findings/symptom_test.hpp"
#include "squall/sim/transports/quic/quic_library.hpp"

namespace squall::sim {
namespace {

std::string quic_with(const std::string& options, const std::string& keys) {
  return fmt::format(R"("runs": 1, "duration": "10s", "transports": [{{"type": "quic"{}{}}}], {})",
                     options.empty() ? "" : ", ", options, keys);
}

bool runs_old_ngtcp2() { return version_of_ngtcp2().starts_with("0."); }

/// The keys of a scenario in examples/quic.
std::string quic_example(const std::string& name) {
  const std::string text =
      Json::parse(std::ifstream(SQUALL_SOURCE_DIR "/examples/quic/" + name + ".json")).dump();
  return text.substr(1, text.size() - 2);
}

TEST(Quic, ALossHoldsUpOnlyItsOwnChannel) {
  const std::string keys =
      R"("link": {"delay": "20ms", "script": [{"direction": "up", "datagram": 101, "do": "drop"}]},
      "head_start": {"client": "1s", "server": "1s"},
      "traffic": [{"name": "a", "rate": 50, "size": 40}, {"name": "b", "rate": 50, "size": 40, "channel": 2}])";
  const auto flows_held = [](const Played& played) {
    return (played["flows.a.latency_ms.max"] > 25 ? 1 : 0) +
           (played["flows.b.latency_ms.max"] > 25 ? 1 : 0);
  };
  EXPECT_EQ(flows_held(Played(quic_with(R"("channels": 2)", keys), {"traffic.1.channel=1"})), 2);
  const Played apart(quic_with(R"("channels": 2)", keys));
  EXPECT_EQ(flows_held(apart), 1);
  EXPECT_EQ(apart["wire.retransmits"], 1);
  EXPECT_EQ(apart["wire.spurious_retransmits"], 0);
}

TEST(Quic, ADatagramComesUpOnItsChannelAndIsNeverResent) {
  const Played played(quic_with(
      R"("channels": 70)",
      R"("link": {"delay": "20ms", "timeline": [{"at": "2s", "for": "6s", "loss": "10%"}]},
      "traffic": [{"rate": 20, "size": 9, "reliability": "unreliable", "channel": 70},
                  {"rate": 20, "size": 9, "reliability": "unreliable", "channel": 2}])"));
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  EXPECT_GT(played["messages.lost"], 10);
  EXPECT_GT(played["messages.delivered"], 350);
  EXPECT_EQ(played["wire.retransmits"], 0);
}

TEST(Quic, AnUnreliableMessageMustFitOnePacket) {
  const auto refused = [](const char* options, int size) {
    const Played played(
        quic_with(options, fmt::format(R"("head_start": {{"client": "1s", "server": "1s"}},
        "traffic": [{{"rate": 1, "size": {}, "reliability": "unreliable"}}])",
                                       size)));
    EXPECT_EQ(played["messages.refused"], played["counters.datagrams_too_large"]);
    EXPECT_EQ(played["messages.refused"] + played["messages.delivered"], 10);
    return played["messages.refused"] > 0;
  };
  EXPECT_FALSE(refused(R"("mtu": 1200)", 1168));
  EXPECT_TRUE(refused(R"("mtu": 1200)", 1169));
  EXPECT_FALSE(refused("", 1412));
  EXPECT_TRUE(refused("", 1413));
  EXPECT_FALSE(refused(R"("mtu": 1472, "mtu_discovery": false)", 1440));
}

TEST(Quic, EachControllerFillsALinkInItsOwnWay) {
  std::set<std::uint64_t> digests;
  for (const char* name : {"reno", "cubic", "bbr", "bbr2"}) {
    const Played played(quic_with(fmt::format(R"("server": {{"congestion": "{}"}})", name),
                                  R"("link": {"delay": "20ms", "rate": "4Mbit/s"},
           "traffic": [{"from": "server", "messages": [{"at": "1s", "size": 1000000}]}])"));
    // The bytes alone take two seconds.
    EXPECT_THAT(played["latency_ms.max"], testing::AllOf(testing::Gt(2000), testing::Lt(2800)))
        << name;
    digests.insert(played.cell.tally.digest);
  }
  EXPECT_EQ(digests.size(), runs_old_ngtcp2() ? 4 : 3);
}

TEST(Quic, TheReceiversWindowLimitsEachRoundTrip) {
  const std::string keys =
      R"("link": {"delay": "50ms"}, "traffic": [{"messages": [{"at": "1s", "size": 60000}]}])";
  for (const char* window : {"stream_window", "connection_window"}) {
    const Played narrow(quic_with(fmt::format(R"("server": {{"{}": 3000}})", window), keys));
    EXPECT_GT(narrow["latency_ms.max"], 1900);
    EXPECT_GT(narrow["counters.flow_control_waits"], 0);
    EXPECT_LT(Played(quic_with(fmt::format(R"("client": {{"{}": 3000}})", window),
                               keys))["latency_ms.max"],
              500);
  }
}

TEST(Quic, OnlyAClientThatKnowsOfItsMoveOrKeepsAliveIsFoundWhileSilent) {
  const std::string keys = R"("drain": "30s", "events": [{"at": "3s", "do": "switch_address"}],
                              "traffic": [{"from": "server", "rate": 1, "size": 50}])";
  for (const char* options : {R"("channels": 3)", R"("migration": "active")",
                              R"("migration": "rebinding", "keep_alive": "2s")"}) {
    const Played played(quic_with(options, keys));
    EXPECT_EQ(played["messages.delivered"], 10) << options;
    EXPECT_GT(played["counters.paths_validated"], 0);
  }
  const Played lost(quic_with(R"("migration": "rebinding")", keys));
  EXPECT_EQ(lost["sessions.survival"], 0);
  EXPECT_THAT(lost.cell.tally.violations, IsEmpty());
}

TEST(Quic, AReconnectNumbersAfresh) {
  const Played played(quic_with("", R"("events": [{"at": "3s", "every": "3s", "do": "reconnect"}],
                                       "traffic": [{"rate": 10, "size": 50, "reply": 50}])"));
  EXPECT_EQ(played["sessions.opened"], 4);
  EXPECT_EQ(played["wire.retransmits"], 0);
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
}

TEST(Quic, ProbesAreCountedAsTheirWaitDoubles) {
  const Played played(quic_with("", R"("head_start": {"client": "1s", "server": "1s"},
      "link": {"delay": "50ms", "timeline": [{"at": "2s", "for": "3s", "loss": 1}]},
      "traffic": [{"messages": [{"at": "2100ms", "size": 50}]}])"));
  // From about a quarter of a second, the fourth is the first to go after the outage.
  EXPECT_EQ(played["counters.probe_timeouts"], 4);
}

TEST(Quic, PacketsThatTryALargerMtuAreNoProbes) {
  const Played played(quic_with("", R"("link": {"mtu": 1280, "oversize": "drop"})"));
  EXPECT_GE(played["wire.dropped_oversize"], 6);
  EXPECT_LE(played["counters.probe_timeouts"], 2);
}

TEST(Quic, WorksBehindFilters) {
  const Played played(quic_with(
      R"("checksum": "crc32c", "filters": [{"type": "fec", "data": 4, "parity": 2}])",
      R"("link": {"loss": "5%", "corrupt": "2%"}, "traffic": [{"rate": 10, "size": 3000, "reply": 50}])"));
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  EXPECT_EQ(played["messages.delivered"], played["messages.sent"]);
}

TEST(Quic, RefusesWhatCannotApply) {
  const auto objection = [](const char* options) {
    return objection_to(quic_with(options, R"("events": [{"at": "1s", "do": "switch_address"}])"));
  };
  EXPECT_THAT(objection(R"("mtu": 1200, "checksum": "crc32c")"), HasSubstr("at least 1204"));
  EXPECT_THAT(objection(R"("max_ack_delay": "1500us")"), HasSubstr("whole milliseconds"));
  EXPECT_THAT(objection(R"("keep_alive": "1ms")"), HasSubstr("at least 10ms"));
}

TEST(Quic, TheFaultsOfNgtcp2AreReportedWhereItHasThem) {
  EXPECT_TRUE(Played(quic_example("id-limit")).cell.tally.failed_runs.contains("liveness"));
  for (const auto& [name, property] : {std::pair("id-loop", "quiescence"),
                                       {"lost-response", "delivery"},
                                       {"growing-window", "liveness"}})
    EXPECT_EQ(Played(quic_example(name)).cell.tally.failed_runs.contains(property),
              runs_old_ngtcp2())
        << name;
}

TEST(Quic, OnlyTheOldNgtcp2NeedsHelpToOutliveLostDatagrams) {
  const std::string outage = R"("link": {"timeline": [{"at": "2s", "for": "2s", "loss": 1}]},
      "traffic": [{"rate": 60, "size": 800, "reliability": "unreliable"}])";
  const Played usual(quic_with("", outage));
  EXPECT_GT(usual["delivered.share"], 0.75);
  EXPECT_EQ(usual["counters.datagram_probes"] > 0, runs_old_ngtcp2());
  EXPECT_EQ(usual.cell.libraries.at("ngtcp2"), version_of_ngtcp2());
  const Played unprobed(quic_with(R"("datagram_probe": false)", outage));
  EXPECT_EQ(std::ranges::count(unprobed.findings(), "datagram-deadlock"),
            runs_old_ngtcp2() ? 1 : 0);
}

TEST(Quic, EachOfItsFindingsFiresUntilCured) {
  const std::string outage = R"("link": {"timeline": [{"at": "2s", "for": "2s", "loss": 1}]},
      "traffic": [{"rate": 60, "size": 800, "reliability": "unreliable"}])";
  const std::string short_queue = quic_with(R"("datagram_queue": 4)", outage);
  const std::string narrow = quic_with("", R"("link": {"mtu": 1100, "oversize": "drop"})");
  const std::string two_moves = quic_example("id-limit");
  std::vector<std::string> ids = finding_ids_of(transport_type("quic"));
  std::erase(ids, "datagram-deadlock");  // The test above has it.
  expect_each_fires_until_cured(
      ids, {{"datagrams-displaced", short_queue.c_str(), "transports.quic.datagram_queue=256"},
            {"handshake-timeouts", narrow.c_str(), "link.mtu=1228"},
            {"protocol-errors", two_moves.c_str(), "events.0.at=300ms"}});
}

TEST(Quic, TheUsualMigrationAvoidsThoseFaults) {
  for (const char* name : {"id-limit", "id-loop"})
    EXPECT_FALSE(Played(quic_example(name), {"transports.migration=probing"}).cell.failed())
        << name;
}

TEST(Quic, TheSilenceOfTheDrainDropsNoSession) {
  const std::string keys = R"("transports": [{"type": "quic", "idle_timeout": "5s"}], "runs": 1)";
  EXPECT_EQ(Played(keys)["sessions.survival"], 1);
  EXPECT_EQ(
      Played(keys, {R"(traffic=[{"messages": [{"at": "1s", "size": 9}]}])"})["sessions.survival"],
      0);
}

}  // namespace
}  // namespace squall::sim
