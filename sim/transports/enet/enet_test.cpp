#include <fmt/format.h>

#include "squall/sim/experiments/findings/symptom_test.hpp"
#include "squall/sim/transports/enet/enet_use.hpp"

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

constexpr const char* positions_and_events = R"("transports": [{"type": "enet", "channels": 2}],
    "link": {"delay": "20ms", "loss": 0.1},
    "traffic": [{"name": "positions", "rate": 30, "size": 100, "reliability": "unreliable"},
                {"name": "events", "rate": 20, "arrival": "poisson", "size": 100}])";

constexpr const char* shuffled_snapshots = R"("transports": [{"type": "enet", "throttle": false}],
    "duration": "5s", "drain": "2s",
    "link": {"delay": {"min": "20ms", "max": "80ms"}, "keep_order": false, "duplicate": 0.2},
    "traffic": [{"from": "server", "rate": 60, "size": 100, "reliability": "unreliable"}])";

TEST(Enet, ALostEventHoldsPositionsUpOnlyIfTheyAreSequencedOnItsChannel) {
  const Played shared(positions_and_events);
  EXPECT_LT(shared["flows.positions.within.50ms.share"], 0.85);
  EXPECT_GT(shared["counters.discarded_on_arrival"], 0);
  for (const char* cure : {"traffic.positions.channel=2", "transports.unsequenced=true"}) {
    const Played apart(positions_and_events, {cure});
    EXPECT_FALSE(apart.cell.failed());
    EXPECT_NEAR(apart["flows.positions.within.50ms.share"], 0.9, 0.03);
    EXPECT_EQ(apart["counters.held_behind_reliable"], 0);
    EXPECT_EQ(apart["counters.discarded_on_arrival"], 0);
  }
}

TEST(Enet, WithoutChannelsItCarriesThoseOfOtherTransportsOnOne) {
  const std::string beside = R"(transports=[{"type": "enet"}, {"type": "mercury", "channels": 2}])";
  const Played named(positions_and_events, {beside, "traffic.positions.channel=2"});
  EXPECT_EQ(named.cell.tally.digest, Played(positions_and_events, {beside}).cell.tally.digest);
}

TEST(Enet, NumbersOnOtherChannelsAndConnectionsAreNoResends) {
  const Played played(R"("transports": [{"type": "enet", "channels": 255}], "duration": "5s",
      "link": {"delay": "2ms"}, "events": [{"at": "1s", "do": "reconnect", "every": "1s"}],
      "traffic": [{"rate": 9, "size": 9}, {"rate": 7, "size": 9, "channel": 2, "reply": 9},
                  {"rate": 5, "size": 9, "channel": 255}])");
  EXPECT_FALSE(played.cell.failed());
  EXPECT_EQ(played["wire.retransmits"], 0);
}

TEST(Enet, CountsEachMessageThatItDiscardsOnArrivalOnce) {
  // A client's first messages may also overtake the end of its handshake.
  for (const char* change : {"traffic.size=100", "traffic.size=3000", "traffic.from=client"}) {
    const Played played(shuffled_snapshots, {change});
    EXPECT_GT(played["messages.lost"], 50);
    EXPECT_EQ(played["counters.discarded_on_arrival"], played["messages.lost"]);
  }
}

TEST(Enet, OnlyWhatFitsInADatagramIsUnsequenced) {
  const auto sized = [](const char* size) {
    return Played(shuffled_snapshots, {"transports.unsequenced=true", size});
  };
  const Played fits = sized("traffic.size=1372");
  EXPECT_FALSE(fits.cell.failed());
  EXPECT_EQ(fits["messages.delivered"], fits["messages.sent"]);
  EXPECT_THAT(sized("traffic.size=1373").finding("sequencing-discards").detail,
              HasSubstr("up to 1372 bytes"));
}

TEST(Enet, TheAdviceOnSequencingKeepsEveryMessage) {
  for (const char* size : {"traffic.size=100", "traffic.size=3000"}) {
    auto settings = Played(shuffled_snapshots, {size})
                        .finding("sequencing-discards")
                        .set.value_or(std::vector<std::string>());
    settings.emplace_back(size);
    EXPECT_EQ(Played(shuffled_snapshots, settings)["messages.lost"], 0);
  }
}

TEST(Enet, ItsTimeoutDecidesWhichOutagesASessionOutlasts) {
  const auto through = [](const char* outage, const std::vector<std::string>& settings) {
    return Played(fmt::format(R"("runs": 1, "transports": [{{"type": "enet"}}], "duration": "30s",
        "link": {{"timeline": [{{"at": "1s", "for": "{}", "loss": 1}}]}})",
                              outage),
                  settings);
  };
  EXPECT_EQ(through("12s", {})["sessions.survival"], 0);
  EXPECT_EQ(through("12s", {"transports.timeout.minimum=30s"})["sessions.survival"], 1);
  EXPECT_EQ(through("2s", {})["sessions.survival"], 1);
  for (const std::string end : {"client", "server"}) {
    const Played hasty =
        through("2s", {"transports." + end + R"(.timeout={"limit": 2, "minimum": "500ms"})"});
    EXPECT_EQ(hasty["sessions.survival"], 0);
    EXPECT_THAT(hasty.cell.tally.violations, IsEmpty());
  }
}

TEST(Enet, PingsAsOftenAsItIsTold) {
  const auto datagrams = [](const char* interval) {
    return Played(R"("transports": [{"type": "enet"}], "traffic": [{"rate": 0.1, "size": 9}])",
                  {interval})["wire.datagrams"];
  };
  EXPECT_GT(datagrams("transports.ping_interval=100ms"),
            5 * datagrams("transports.ping_interval=2s"));
}

constexpr const char* chat_both_ways = R"("runs": 1, "duration": "20s",
    "transports": [{"type": "enet", "channels": 2}],
    "traffic": [{"rate": 10, "size": 50}, {"from": "server", "rate": 10, "size": 50, "channel": 2}])";

TEST(Enet, AfterADisconnectMessagesAreRefusedUntilAReconnect) {
  const Played played(
      chat_both_ways,
      {R"(events=[{"at": "5s", "do": "disconnect"}, {"at": "10s", "do": "reconnect"}])"});
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  EXPECT_EQ(played["sessions.opened"], 2);
  EXPECT_NEAR(played["messages.refused"], 100, 3);
  EXPECT_NEAR(played["messages.delivered"], 300, 3);
}

TEST(Enet, ReconnectsWhetherOrNotTheServerKnowsThatTheClientLeft) {
  for (const char* outage : {R"(link.timeline=[{"at": "14.9s", "for": "200ms", "loss": 1}])",
                             R"(link.timeline=[{"at": "1s", "for": "13s", "loss": 1}])"}) {
    const Played played(chat_both_ways, {outage, R"(events=[{"at": "15s", "do": "reconnect"}])"});
    EXPECT_THAT(played.cell.tally.violations, IsEmpty());
    EXPECT_EQ(played["sessions.opened"], 2);
    EXPECT_GT(played["messages.delivered"], 110);
  }
}

TEST(Enet, AnOldConnectionsDatagramsDoNotReachANewOne) {
  const Played played(
      chat_both_ways,
      {"duration=5s", "runs=5", R"(events=[{"at": "0s", "do": "reconnect", "every": "100ms"}])",
       R"(link={"delay": "5ms", "duplicate": 0.5, "reorder": {"share": 0.3, "by": "400ms"}})"});
  EXPECT_THAT(played.cell.tally.violations, IsEmpty());
  EXPECT_EQ(played["sessions.survival"], 1);
}

TEST(Enet, RefusesTimesThatItWouldNotKeep) {
  EXPECT_THAT(objection_to(R"("transports": [{"type": "enet", "timeout": {"minimum": "40s"}}])"),
              HasSubstr(R"(raise "maximum")"));
  EXPECT_THAT(objection_to(R"("transports": [{"type": "enet", "ping_interval": "1.5ms"}])"),
              HasSubstr("whole milliseconds"));
}

TEST(Enet, GivesItsSettingsAsCalls) {
  const Study study = study_with(R"("transports": [{"type": "enet", "throttle": false,
                                                    "server": {"timeout": {"minimum": "9s"}}}])");
  EXPECT_THAT(
      study.cells[0].protocol().guidance.calls,
      testing::ContainsRegex("configure.peer, 5000, 2, 0.*server.*timeout.peer, 32, 9000, 30000"));
}

TEST(Enet, CountsWhatItsThrottleDiscardsAndNothingElse) {
  const Played played(rising_delay);
  EXPECT_GT(played["counters.throttled"], 0);
  EXPECT_EQ(played["counters.throttled"], played["messages.lost"]);
  const Played cut_off(rising_delay,
                       {R"(link.timeline=[{"at": "1s", "loss": 1}])", "traffic.0.rate=1000"});
  EXPECT_EQ(cut_off["sessions.survival"], 0);
  EXPECT_EQ(cut_off["counters.throttled"], 0);
}

bool server_can_lower_mtu() { return version_of_enet() >= std::array{1U, 3U, 18U}; }

TEST(Enet, BothEndsAreHeldToTheMtuOfTheHandshake) {
  for (const char* checksum : {"none", "crc32c"}) {
    for (const auto& [client, server] : {std::pair(1400U, 600U), std::pair(600U, 1400U)}) {
      const std::string keys = enet_with_large_messages(
          fmt::format(R"("checksum": "{}", "client": {{"mtu": {}}}, "server": {{"mtu": {}}})",
                      checksum, client, server));
      const unsigned agreed = server_can_lower_mtu() ? 600 : client;
      for (const Promises& end : study_with(keys).cells[0].protocol().promises())
        EXPECT_EQ(end.mtu, agreed);
      const Played played(keys);
      EXPECT_FALSE(played.cell.failed()) << keys;
      EXPECT_EQ(played.findings(),
                std::vector<std::string>(server == agreed ? 0 : 1, "server-mtu-ignored"));
    }
  }
}

TEST(Enet, EachOfItsFindingsFiresUntilCured) {
  expect_each_fires_until_cured(
      finding_ids_of(transport_type("enet")),
      {
          {"throttle-discards", rising_delay, "transports.throttle=false"},
          {"bandwidth-limited",
           R"("transports": [{"type": "enet", "outgoing_bandwidth": 1000}], "traffic": [{"rate": 60, "size": 100, "reliability": "unreliable"}])",
           "transports.outgoing_bandwidth=0"},
          {"held-behind-reliable", positions_and_events, "traffic.positions.channel=2"},
          {"server-mtu-ignored",
           R"("transports": [{"type": "enet", "client": {"mtu": 600}, "server": {"mtu": 1000}}])",
           "transports.server.mtu=600"},
      });
}

TEST(Enet, ItsThrottleKeepsToTheOutgoingBandwidthWhateverItsOwnSettings) {
  const Played played(
      R"("duration": "60s", "transports": [{"type": "enet", "throttle": false, "outgoing_bandwidth": 3000}],
      "traffic": [{"rate": 60, "size": 92, "reliability": "unreliable"}])");
  // With its command's 8 bytes, twice that is offered.
  EXPECT_NEAR(played["delivered.share"], 0.5, 0.05);
  EXPECT_EQ(played["counters.over_bandwidth"], played["messages.lost"]);
  EXPECT_THAT(played.findings(), ElementsAre("bandwidth-limited"));
}

TEST(Enet, AClientsMtuAloneIsNoCauseForAWarning) {
  EXPECT_THAT(Played(enet_with_large_messages(R"("client": {"mtu": 600})")).findings(), IsEmpty());
}

TEST(Enet, AnOldServerThatMishearsTheClientsMtuBreaksIt) {
  // The connect's MTU is bytes 12 to 15. This adds 1024.
  const Played played(enet_with_large_messages(R"("mtu": 600)") + R"(,
      "link": {"script": [{"direction": "up", "datagram": 1, "do": "corrupt", "bit": 114}]})");
  if (server_can_lower_mtu()) {
    EXPECT_THAT(played.cell.tally.violations, IsEmpty());
    return;
  }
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
