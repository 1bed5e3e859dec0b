#include "squall/sim/analysis/analysis.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// A scenario in which a finding fires, and the cure after which it must not.
struct Symptom {
  const char* id;
  const char* keys;
  const char* cure;
};

constexpr std::array<Symptom, 18> symptoms{{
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
    {"messages-refused", R"("traffic": [{"rate": 1, "size": 174753}])", "traffic.size=174752"},
    {"overflow-warning", R"("transports": [{"type": "mercury", "window": 1, "max_overflow": 50}])",
     "transports.window=16"},
    {"large-messages",
     R"("transports": [{"type": "kcp", "preset": "turbo", "session": true}], "traffic": [{"rate": 1, "size": 1201}])",
     "traffic.size=1200"},
    {"dead-link",
     R"("transports": [{"type": "kcp", "preset": "turbo", "dead_link": 3}], "link": {"loss": 0.2})",
     "transports.dead_link=100"},
    {"event-ignored",
     R"("transports": [{"type": "tcp"}, {"type": "kcp"}], "events": [{"at": "1s", "do": "retune", "send_window": 9}])",
     "events=[]"},
    {"receive-window-raised",
     R"("transports": [{"type": "kcp", "server": {"receive_window": 127}}])",
     "transports.server.receive_window=128"},
    {"interval-clamped", R"("transports": [{"type": "kcp", "nodelay": [1, 5, 2, 1]}])",
     "transports.nodelay.1=10"},
    {"interval-below-tick", R"("tick": "16ms")", "tick=10ms"},
    {"heartbeat-too-slow", R"("transports": [{"type": "kcp", "session": {"heartbeat": "10s"}}])",
     "transports.session.heartbeat=3s"},
    {"server-mtu-ignored",
     R"("transports": [{"type": "enet", "client": {"mtu": 600}, "server": {"mtu": 1000}}])",
     "transports.server.mtu=600"},
}};

TEST(Findings, EachFiresOnItsSymptomAndNotOnceCured) {
  EXPECT_EQ(symptoms.size() + 1, finding_ids().size()) << "only a plug-in can be delivered-again";
  for (const auto& [id, keys, cure] : symptoms) {
    EXPECT_THAT(Played(keys).findings(), testing::Contains(id));
    EXPECT_THAT(Played(keys, {cure}).findings(), testing::Not(testing::Contains(id)));
  }
}

TEST(Findings, AHealthyRunHasNone) {
  for (const char* transport :
       {R"({"type": "kcp", "preset": "turbo", "min_rto": "60ms", "session": true})",
        R"({"type": "mercury"})", R"({"type": "tcp"})", R"({"type": "enet"})"}) {
    for (const char* link : {R"({"profile": "lan"})", R"({"profile": "broadband"})",
                             R"({"loss": 0.05})", R"({"profile": "intercontinental"})"}) {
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
