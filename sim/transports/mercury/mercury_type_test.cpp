#include "squall/sim/experiments/findings/symptom_test.hpp"

namespace squall::sim {
namespace {

TEST(MercuryType, EachOfItsFindingsFiresUntilCured) {
  expect_each_fires_until_cured(
      finding_ids_of(transport_type("mercury")),
      {
          {"overflow-warning",
           R"("transports": [{"type": "mercury", "window": 1, "max_overflow": 50}])",
           "transports.window=16"},
          {"interval-below-tick", R"("transports": [{"type": "mercury", "send_interval": "5ms"}])",
           "tick=5ms"},
          {"bigworld-traps",
           R"("transports": [{"type": "mercury", "version": "14.4.1"}], "link": {"duplicate": "20%"},
              "traffic": [{"rate": 20, "size": 9, "reliability": "unreliable"}])",
           "transports.version=mended"},
          {"bigworld-blocked",
           R"("transports": [{"type": "mercury", "version": "14.4.1", "first_sequence": 268435455}],
              "traffic": [{"rate": 20, "size": 3000}])",
           "transports.traps=[]"},
          {"bigworld-tail",
           R"("transports": [{"type": "mercury", "version": "14.4.1"}], "traffic": [{"messages": [{"at": "0s", "size": 9}]}],
              "link": {"script": [{"direction": "up", "datagram": 1, "do": "drop"}]})",
           "transports.tail_probe=true"},
      });
}

TEST(MercuryType, OnlyAResetMakesTheMonitorsForgetAChannel) {
  const Study study = study_with(R"("transports": [{"type": "mercury", "channels": 2}],
      "events": [{"at": "1s", "do": "offload"}, {"at": "2s", "do": "reset", "channel": 2}])");
  const std::vector<Event>& events = study.first().events;
  EXPECT_FALSE(events.at(0).effects.resets_channel);
  EXPECT_TRUE(events.at(1).effects.resets_channel);
  EXPECT_EQ(events.at(1).command.channel, 2);
}

TEST(MercuryType, OnlyItsCrcIsAFilter) {
  for (const std::string checksum : {"xor", "none", "crc32c"}) {
    const Study study =
        study_with(R"("transports": [{"type": "mercury"}])", {"transports.checksum=" + checksum});
    const Protocol& protocol = study.cells[0].protocol();
    EXPECT_EQ(protocol.filters.size(), checksum == "crc32c" ? 1 : 0);
    EXPECT_EQ(protocol.promises()[up].detects_damage, checksum != "none");
  }
}

}  // namespace
}  // namespace squall::sim
