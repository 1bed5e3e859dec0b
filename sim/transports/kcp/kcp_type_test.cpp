#include "squall/sim/analysis/symptom_test.hpp"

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
  EXPECT_THAT(study_with("", {"transports.nodelay.1=20"}).cells[0].protocol().calls,
              HasSubstr("ikcp_nodelay(kcp, 1, 20, 2, 1)"));
}

TEST(KcpType, SettingASessionsOptionGivesNoTransportASession) {
  const Study study = study_with(
      R"("transports": [{"type": "kcp"}, {"name": "served", "type": "kcp", "session": true}])",
      {"transports.session.timeout=20s"});
  EXPECT_FALSE(study.cells[0].protocol().shared_server);
  EXPECT_EQ(study.cells[1].protocol().promises()[up].timeout, 20s);
}

}  // namespace
}  // namespace squall::sim
