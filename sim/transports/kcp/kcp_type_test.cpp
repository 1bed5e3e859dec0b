#include "squall/sim/experiments/findings/symptom_test.hpp"

namespace squall::sim {
namespace {

TEST(KcpType, EachOfItsFindingsFiresUntilCured) {
  expect_each_fires_until_cured(
      finding_ids_of(transport_type("kcp")),
      {
          {"large-messages",
           R"("transports": [{"type": "kcp", "preset": "turbo", "session": true}], "traffic": [{"rate": 1, "size": 1201}])",
           "traffic.size=1200"},
          {"dead-link",
           R"("transports": [{"type": "kcp", "preset": "turbo", "dead_link": 3}], "link": {"loss": 0.2})",
           "transports.dead_link=100"},
          {"receive-window-raised",
           R"("transports": [{"type": "kcp", "server": {"receive_window": 127}}])",
           "transports.server.receive_window=128"},
          {"interval-clamped", R"("transports": [{"type": "kcp", "nodelay": [1, 5, 2, 1]}])",
           "transports.nodelay.1=10"},
          {"interval-below-tick", R"("tick": "16ms")", "tick=10ms"},
          {"heartbeat-too-slow",
           R"("transports": [{"type": "kcp", "session": {"heartbeat": "10s"}}])",
           "transports.session.heartbeat=3s"},
          {"fec-not-kcp-gos",
           R"("transports": [{"type": "kcp", "version": "kcp-go", "preset": "turbo", "filters": [{"type": "fec"}]}])",
           "transports.filters=[]"},
      });
}

TEST(KcpType, EachCommandSaysWhatItMeansOutside) {
  const Study study = study_with(R"("transports": [{"type": "kcp", "session": true}],
      "events": [{"at": "1s", "do": "retune", "send_window": 9}, {"at": "2s", "do": "switch_address"},
                 {"at": "3s", "do": "reconnect"}, {"at": "4s", "do": "disconnect"}])");
  const std::vector<Event>& events = study.first().events;
  EXPECT_EQ(events.at(0).effects.window, 9);
  EXPECT_TRUE(events.at(1).effects.moves_client);
  EXPECT_FALSE(events.at(1).effects.ends_session);
  EXPECT_TRUE(events.at(2).effects.ends_session);
  EXPECT_TRUE(events.at(3).effects.ends_session);
}

TEST(KcpType, ACommandIsRefusedWithoutWhatItNeeds) {
  EXPECT_THAT(objection_to(R"("events": [{"at": "1s", "do": "retune"}])"),
              HasSubstr(R"("retune" needs "nodelay")"));
  EXPECT_THAT(objection_to(R"("events": [{"at": "1s", "do": "reconnect"}])"),
              HasSubstr(R"(that takes kcp with "session")"));
  EXPECT_THAT(objection_to(R"("events": [{"at": "1s", "do": "reconnect", "send_window": 9}])"),
              HasSubstr(R"(send_window: goes only with "retune")"));
}

TEST(KcpType, SettingOneNumberOfNodelayLeavesThePresetsOthers) {
  EXPECT_THAT(study_with("", {"transports.nodelay.1=20"}).cells[0].protocol().guidance.calls,
              HasSubstr("ikcp_nodelay(kcp, 1, 20, 2, 1)"));
}

TEST(KcpType, SettingASessionsOptionGivesNoTransportASession) {
  const Study study = study_with(
      R"("transports": [{"type": "kcp"}, {"name": "served", "type": "kcp", "session": true}])",
      {"transports.session.timeout=20s"});
  EXPECT_FALSE(study.cells[0].protocol().shared_server);
  EXPECT_EQ(study.cells[1].protocol().promises()[up].timeout, 20s);
}

std::string beside_kcp(const std::string& options, const std::string& keys) {
  return R"("transports": [{"type": "kcp", "unreliable": "udp")" + options + "}], " + keys;
}

TEST(KcpType, UnreliableMessagesPassKcpBy) {
  for (const char* options : {"", R"(, "session": true)"}) {
    const Played played(beside_kcp(options, R"(
        "link": {"delay": "20ms", "loss": 0.1, "duplicate": 0.1},
        "traffic": [{"name": "chat", "rate": 2, "size": 50},
                    {"name": "move", "rate": 100, "size": 20, "reliability": "unreliable"}])"));
    EXPECT_THAT(played.cell.tally.violations, IsEmpty());
    EXPECT_EQ(played["flows.chat.messages.delivered"], played["flows.chat.messages.sent"]);
    EXPECT_NEAR(played["flows.move.messages.lost"] / played["flows.move.messages.sent"], 0.1, 0.03);
    EXPECT_GT(played["flows.move.messages.duplicated"], 0);
    EXPECT_NEAR(played["flows.move.latency_ms.p99"], 20, 0.2);
    EXPECT_GT(played["wire.retransmits"], 0);
    EXPECT_THAT(played.findings(), testing::Not(testing::Contains("unreliable-as-reliable")));
  }
}

TEST(KcpType, AnUnreliableMessageMustFitOneDatagram) {
  for (const auto& [options, largest] :
       {std::pair("", 1394), {R"(, "session": true)", 1393}, {R"(, "checksum": "crc32c")", 1390}}) {
    const std::string keys =
        beside_kcp(options, R"("traffic": [{"rate": 1, "size": )" + std::to_string(largest + 1) +
                                R"(, "reliability": "unreliable"}])");
    const Played refused(keys);
    const reports::Finding& finding = refused.finding("messages-refused");
    EXPECT_THAT(finding.detail, HasSubstr("holds " + std::to_string(largest)));
    EXPECT_EQ(Played(keys, finding.set.value_or(std::vector<std::string>()))["messages.refused"],
              0);
    EXPECT_EQ(Played(keys, {"traffic.size=" + std::to_string(largest)})["messages.refused"], 0);
  }
  EXPECT_THAT(objection_to(beside_kcp(R"(, "stream": true)", R"("runs": 1)")),
              HasSubstr("needs whole messages"));
}

TEST(KcpType, BareDatagramsAloneMoveASessionToANewAddress) {
  const Played played(beside_kcp(R"(, "session": {"heartbeat": "30s", "timeout": "60s"})", R"(
      "runs": 1, "link": {"delay": "20ms"}, "events": [{"at": "5s", "do": "switch_address"}],
      "traffic": [{"rate": 50, "size": 20, "reliability": "unreliable"}])"));
  EXPECT_EQ(played["counters.address_changes"], 1);
  EXPECT_EQ(played["counters.bad_frames"], 0);
  EXPECT_LT(played["messages.lost"], 15);
}

TEST(KcpType, TheFindingOnUnreliableFlowsNamesTheOption) {
  EXPECT_THAT(Played(R"("traffic": [{"rate": 5, "size": 9, "reliability": "unreliable"}])")
                  .finding("unreliable-as-reliable")
                  .detail,
              HasSubstr(R"(With "unreliable": "udp", those of up to 1394 bytes)"));
}

}  // namespace
}  // namespace squall::sim
