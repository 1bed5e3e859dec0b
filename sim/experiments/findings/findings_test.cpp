#include "squall/reports/result/finding_titles.hpp"
#include "squall/sim/base/programs.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"
#include "squall/sim/experiments/findings/symptom_test.hpp"

namespace squall::sim {
namespace {

TEST(Findings, EachHasAPlainTitle) {
  for (const std::string& id : finding_ids()) EXPECT_NE(reports::title_of_finding(id), "") << id;
}

TEST(Findings, EachFiresOnItsSymptomAndNotOnceCured) {
  std::vector<std::string> shared = finding_ids();
  // These take real programs, which the tests in Python have.
  for (const char* id : oddity_ids) std::erase(shared, id);
  for (const TransportType& type : transport_types()) {
    for (const std::string& id : finding_ids_of(type)) std::erase(shared, id);
  }
  expect_each_fires_until_cured(
      shared,
      {
          {"burst-counts-datagrams",
           R"("transports": [{"type": "tcp"}], "runs": 10, "link": {"loss": {"share": "3%", "burst": 3}})",
           R"(link.loss={"share": "3%", "lasting": "100ms"})"},
          {"fragments-lost",
           R"("transports": [{"type": "enet"}], "link": {"loss": "2%"},
              "traffic": [{"rate": 60, "size": 4000, "reliability": "unreliable"}])",
           "traffic.size=400"},
          {"channel-ignored",
           R"("transports": [{"type": "tcp"}, {"type": "enet", "channels": 2}], "traffic": [{"rate": 9, "size": 9, "channel": 2}])",
           "traffic.channel=1"},
          {"behind-download",
           R"("transports": [{"type": "enet", "channels": 2}], "link": {"rate": "5Mbit/s"},
              "traffic": [{"rate": 30, "size": 50}, {"name": "map", "rate": 0.5, "size": 200000}])",
           "traffic.map.channel=2"},
          {"datagrams-starve-streams",
           R"("transports": [{"type": "quic"}], "link": {"rate": "1Mbit/s"}, "deadlines": ["500ms"],
              "traffic": [{"rate": 200, "size": 1000, "reliability": "unreliable"}, {"rate": 5, "size": 200}])",
           "transports.priority=streams"},
          {"address-not-followed", R"("events": [{"at": "1s", "do": "switch_address"}])",
           "transports.session=true"},
          {"long-outages", R"("link": {"outages": [{"for": "2s", "about_every": "10s"}]})",
           "link.outages=[]"},
          {"bufferbloat", R"("link": {"rate": "2Mbit/s", "up": {"competing": [{"type": "tcp"}]}})",
           "link.discipline=fq_codel"},
          {"long-stall", R"("client": {"stalls": {"at": "1s", "for": "2s"}})",
           "client.stalls.for=20ms"},
          {"reads-too-few", R"("server": {"tick": "30ms", "reads": 1})", "server.reads=each_tick"},
          {"socket-overflow",
           R"("server": {"stalls": {"at": "1s", "for": "1s"}, "socket_buffer": 1000})",
           "server.socket_buffer=unlimited"},
          {"policer-drops", R"("link": {"policer": {"rate": "40kbit/s", "burst": 2000}})",
           "link.policer.rate=1Mbit/s"},
          {"input-delay-short",
           R"("game": {"type": "lockstep"}, "traffic": [], "link": {"delay": "90ms"})",
           "game.input_delay=5"},
          {"snapshots-stay-full",
           R"("transports": [{"type": "udp"}], "traffic": [], "link": {"loss": 0.2}, "game": {"type": "snapshots", "full": 30000, "change": 3000})",
           R"(game={"type": "snapshots", "full": 1000})"},
          {"reliable-unpromised", R"("transports": [{"type": "udp"}], "link": {"loss": 0.1})",
           "traffic.reliability=unreliable"},
          {"delivered-again", R"("transports": [{"type": "udp"}], "link": {"duplicate": 0.1})",
           "link.duplicate=0"},
          {"spares-fill-queue",
           R"("transports": [{"type": "udp", "filters": [{"type": "repeat"}]}], "link": {"rate": "80kbit/s"})",
           "transports.filters=[]"},
          {"spares-recover-little",
           R"("transports": [{"type": "udp", "filters": [{"type": "repeat"}]}], "link": {"loss": {"share": 0.1, "lasting": "100ms"}})",
           "transports.filters.0.spacing=500ms"},
          {"fec-groups-short", R"("transports": [{"type": "udp", "filters": [{"type": "fec"}]}])",
           "transports.filters.0.wait=200ms"},
          {"filter-needs-tunnel",
           R"("transports": [{"type": "tcp", "filters": [{"type": "repeat"}]}])",
           "transports.filters=[]"},
          {"no-delivery", R"("link": {"up": {"loss": 1}})", "link.up.loss=0.3"},
          {"mtu-black-hole", R"("link": {"mtu": 1280}, "traffic": [{"rate": 5, "size": 2000}])",
           "transports.mtu=1252"},
          {"no-checksum", R"("link": {"corrupt": 0.05})", "transports.checksum=crc32c"},
          {"retransmission-storm",
           R"("clients": 10, "server": {"egress": {"rate": "500kbit/s"}}, "link": {"loss": 0.15}, "traffic": [{"from": "server", "rate": 20, "size": 250}])",
           "transports.preset=turbo-cc"},
          {"sessions-timing-out",
           R"("transports": [{"type": "kcp", "preset": "turbo", "session": {"liveness": "unacked"}}], "link": {"timeline": [{"at": "5s", "for": "5s", "loss": 1}]})",
           "transports.session.liveness=heartbeat"},
          {"send-queue-growing",
           R"("transports": [{"type": "kcp", "preset": "turbo", "send_window": 1}])",
           "transports.send_window=16"},
          {"slow-recovery",
           R"("transports": [{"type": "kcp", "preset": "kcptun-normal"}], "link": {"loss": 0.1})",
           "link.loss=0"},
          {"spurious-retransmits", R"("link": {"reorder": {"share": 0.2, "by": "150ms"}})",
           "link.reorder.by=1ms"},
          {"key-overridden",
           R"("link": {"loss": 0.1}, "clients": [{"count": 1, "link": {"loss": 0}}])",
           "clients.0.link={}"},
          {"lost-acks", R"("link": {"down": {"loss": 0.6}}, "traffic": [{"rate": 10, "size": 9}])",
           "link.down.loss=0"},
          {"bottleneck-queue", R"("link": {"rate": "60kbit/s"})", "link.rate=1Mbit/s"},
          {"window-limited",
           R"("transports": [{"type": "kcp", "preset": "turbo", "send_window": 8}], "traffic": [{"rate": 20, "burst": 100, "size": 50}])",
           "transports.send_window=128"},
          {"tick-wait", R"("tick": "50ms")", "transports.flush_on_send=true"},
          {"sequencing-discards",
           R"("transports": [{"type": "enet"}], "link": {"reorder": {"share": 0.2, "by": "50ms"}}, "traffic": [{"rate": 50, "size": 9, "reliability": "unreliable"}])",
           "link.reorder.by=1ms"},
          {"unreliable-as-reliable",
           R"("traffic": [{"rate": 5, "size": 9, "reliability": "unreliable"}])",
           "traffic.reliability=reliable"},
          {"messages-refused", R"("traffic": [{"rate": 1, "size": 174753}])",
           "traffic.size=174752"},
          {"event-ignored", R"("link": {"timeline": [{"at": "25s", "loss": 1}]})", "duration=26s"},
      });
}

TEST(Findings, ATransportIsNotBlamedForWhatASettingExplains) {
  EXPECT_THAT(
      Played(
          R"("transports": [{"type": "tcp"}], "runs": 30, "link": {"loss": {"share": "3%", "burst": 3}})")
          .findings(),
      ElementsAre("burst-counts-datagrams"));
  EXPECT_THAT(Played(R"("server": {"tick": "30ms", "reads": 1})").findings(),
              testing::Not(testing::Contains("send-queue-growing")));
}

TEST(Findings, NeedlessResendsAreBlamedOnWhatTheRunShows) {
  const auto said = [](const char* keys) {
    return Played(keys).finding("spurious-retransmits").detail;
  };
  EXPECT_THAT(said(R"("link": {"reorder": {"share": 0.2, "by": "150ms"}})"), HasSubstr("reorders"));
  EXPECT_THAT(said(R"("server": {"stalls": {"at": "1s", "for": "300ms", "every": "1s"}})"),
              HasSubstr("stalls"));
  EXPECT_THAT(
      said(
          R"("link": {"timeline": [{"at": "1s", "for": "300ms", "every": "2s", "delay": "200ms"}]})"),
      HasSubstr("varies from 20 to 200 ms"));
  const Played lossy(R"("link": {"up": {"loss": 0.4}, "down": {"loss": 0.7}})");
  EXPECT_THAT(lossy.finding("lost-acks").detail, HasSubstr("% of datagrams down were lost"));
  EXPECT_THAT(lossy.findings(), testing::Not(testing::Contains("spurious-retransmits")));
}

TEST(Findings, SlowRecoveryStatesTheScenariosOwnPathAndTimeout) {
  const Played played(
      R"("transports": [{"type": "kcp", "preset": "turbo", "server": {"min_rto": "400ms"}}],
      "link": {"loss": 0.1, "up": {"delay": "5ms"}, "down": {"delay": "35ms"}},
      "traffic": [{"rate": 1, "size": 9}, {"from": "server", "rate": 2, "size": 9}])",
      {"duration=200s"});
  const reports::Finding& finding = played.finding("slow-recovery");
  EXPECT_THAT(finding.detail,
              HasSubstr("on a path that takes 35 ms. Here a timeout takes at least 400ms."));
  EXPECT_THAT(finding.set.value_or(std::vector<std::string>()),
              testing::Contains("transports.turbo.server.min_rto=30ms"));
}

TEST(Findings, ARefusalGivesTheVeryLimit) {
  for (const auto& [transport, limit] :
       {std::pair{R"({"type": "kcp"})", 174'752},
        {R"({"type": "kcp", "mtu": 500, "session": true, "checksum": "crc32c"})", 59'053},
        {R"({"type": "udp"})", 65'507}}) {
    const std::string keys =
        std::string(R"("traffic": [{"rate": 0.1, "size": 1}], "transports": [)") + transport + "]";
    EXPECT_EQ(Played(keys, {"traffic.size=" + std::to_string(limit)})["messages.refused"], 0);
    EXPECT_THAT(Played(keys, {"traffic.size=" + std::to_string(limit + 1)})
                    .finding("messages-refused")
                    .detail,
                HasSubstr("at most " + std::to_string(limit) + " bytes"));
  }
}

TEST(Findings, ADownloadIsHeldByTheBottleneckAndNotByAWindow) {
  const Played played(
      R"("transports": [{"type": "tcp"}], "link": {"rate": "2Mbit/s", "queue": "unlimited"},
      "traffic": [{"messages": [{"at": "1s", "size": 1000000}]}])");
  EXPECT_THAT(played.findings(), ElementsAre("bottleneck-queue"));
}

TEST(Findings, NameTheGroupWhoseQueueOverflowsOrWhoseSessionsEnd) {
  const Played narrow(R"("transports": [{"type": "udp"}], "traffic": [{"rate": 100, "size": 972}],
      "clients": [{"name": "wide", "count": 9, "link": {"rate": "9Mbit/s"}}, {"name": "thin", "count": 1, "link": {"rate": "400kbit/s"}}])");
  EXPECT_THAT(narrow.finding("bottleneck-queue").detail,
              HasSubstr("up for thin, which carries 400 kbit/s: it dropped 49."));
  const Played cut(R"("transports": [{"type": "enet"}],
      "clients": [{"count": 1}, {"name": "train", "count": 1, "link": {"timeline": [{"at": "1s", "for": "15s", "loss": 1}]}}])");
  EXPECT_THAT(cut.finding("sessions-timing-out").detail,
              HasSubstr("Most were of train. The link up for train lost everything"));
}

TEST(Findings, TheEgressDropsAShareOfTheServersDatagramsAlone) {
  const Played played(
      R"("transports": [{"type": "udp"}], "server": {"egress": {"rate": "400kbit/s"}},
      "traffic": [{"rate": 100, "size": 9}, {"from": "server", "rate": 100, "size": 972}])");
  EXPECT_THAT(played.finding("bottleneck-queue").detail, testing::StartsWith("49."));
}

TEST(Findings, AnOverloadIsNotAnsweredWithALongerTimeout) {
  const Played played(
      R"("transports": [{"type": "kcp", "preset": "turbo", "session": true}], "clients": 30,
      "server": {"egress": {"rate": "100kbit/s"}}, "traffic": [{"from": "server", "rate": 20, "size": 1000}])");
  EXPECT_THAT(played.finding("sessions-timing-out").detail, HasSubstr("overloaded"));
  EXPECT_FALSE(played.finding("sessions-timing-out").set);
}

TEST(Findings, ATickThatDecidesADeadlineIsNamedHoweverShort) {
  EXPECT_THAT(Played(R"("link": {"delay": "45ms"})").finding("tick-wait").detail,
              HasSubstr("miss 50ms"));
  EXPECT_THAT(Played(R"("link": {"delay": "55ms"})").findings(), IsEmpty());
}

TEST(Findings, NoSettingThatSendsMoreIsAdvisedOnANarrowPath) {
  const char* keys =
      R"("transports": [{"type": "kcp", "preset": "kcptun-normal"}], "link": {"loss": 0.1})";
  EXPECT_TRUE(Played(keys).finding("slow-recovery").set);
  EXPECT_FALSE(Played(keys, {"link.rate=200kbit/s"}).finding("slow-recovery").set);
}

TEST(Untested, IsACellWhoseRunIsOverBeforeSomethingBegins) {
  for (const auto& [keys, words] :
       {std::pair{R"("client": {"stalls": {"at": "100s", "for": "6s"}})", "client's stall at 100s"},
        {R"("link": {"rate": "9Mbit/s", "competing": [{"type": "tcp", "at": "50s"}]})",
         "competing flow at 50s"},
        {R"("link": {"timeline": [{"at": "70s", "loss": 1}]})", "timeline phase at 70s"},
        {R"("events": [{"at": "70s", "do": "switch_address"}])", "switch_address at 70s"}}) {
    const Played played(keys, {R"(expect=[{"metric": "delivered.share", "min": 1}])"});
    EXPECT_THAT(played.cell.untested, ElementsAre(words));
    EXPECT_TRUE(played.result.failed());
  }
}

TEST(Findings, ANewAddressIsNotTakenForAShortTimeoutOrLostAcks) {
  EXPECT_THAT(
      Played(
          R"("transports": [{"type": "enet"}], "events": [{"at": "5s", "do": "switch_address"}])")
          .findings(),
      ElementsAre("address-not-followed"));
}

TEST(Findings, AFlowMadeOnTheTickIsNotToldToFlush) {
  const Played played(
      R"("transports": [{"type": "enet"}], "tick": "50ms", "server": {"reads": "each_tick"},
                         "runs": 10, "traffic": [{"rate": 20, "size": 9}])");
  EXPECT_THAT(played.finding("tick-wait").detail,
              HasSubstr("of up to 50.0 ms. A socket that is read"));
  EXPECT_FALSE(played.finding("tick-wait").set);
}

TEST(Findings, ThatHaveBeenRetiredMayStillBeForbidden) {
  EXPECT_FALSE(
      Played(R"("expect": [{"metric": "findings.jitter-queues", "max": 0}])").result.failed());
}

TEST(Findings, AHealthyRunHasNone) {
  for (const char* transport :
       {R"({"type": "kcp", "preset": "turbo", "min_rto": "60ms", "session": true})",
        R"({"type": "mercury"})", R"({"type": "tcp"})", R"({"type": "enet"})"}) {
    for (const char* link : {R"({"profile": "lan"})", R"({"profile": "broadband"})",
                             R"({"loss": 0.05})", R"({"delay": "75ms", "loss": 0.005})"}) {
      EXPECT_THAT(Played(std::string(R"("transports": [)") + transport + R"(], "link": )" + link)
                      .findings(),
                  IsEmpty())
          << transport << link;
    }
  }
}

TEST(Expectations, FailWhereNothingWasMeasured) {
  for (const std::string metric : {"within.100ms.share", "flows.flow1.within.50ms.share",
                                   "wire.bytes_per_message", "messages.lost", "latency_ms.p99"}) {
    const Played played(
        R"("traffic": [{"rate": 1e-6, "size": 9}], "expect": [{"max": 0.5, "metric": ")" + metric +
        "\"}]");
    EXPECT_EQ(played["messages.sent"], 0);
    EXPECT_TRUE(played.cell.failed()) << metric;
  }
}

TEST(Expectations, MayNameACounterThatStayedAtZero) {
  const std::string keys =
      R"("expect": [{"metric": "counters.damage_unchecked", "max": 0}, {"metric": "disqualified", "max": 0}])";
  EXPECT_FALSE(Played(keys).cell.failed());
  const Played damaged(keys, {"link.corrupt=5%"});
  for (const reports::Expectation& each : damaged.cell.expectations) EXPECT_FALSE(each.passed);
}

TEST(Expectations, ApplyWhereTheySayInAnySpelling) {
  const reports::Result result = run_study(study_with(R"("sweep": {"link.loss": ["0%", "20%"]},
      "expect": [{"where": {"link.loss": 0.2}, "metric": "within.50ms.share", "min": "90%"}, {"metric": "flows.input.latency_ms.p50", "max": "0.1 s"}])"));
  EXPECT_EQ(result.cells[0].expectations.size(), 1);
  EXPECT_FALSE(result.cells[0].failed());
  EXPECT_FALSE(result.cells[1].expectations.at(0).passed);
  EXPECT_TRUE(result.cells[1].expectations.at(1).passed);
}

}  // namespace
}  // namespace squall::sim
