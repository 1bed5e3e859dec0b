#include "squall/sim/experiments/batch/parts.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(Crowd, NeitherItsPartsNorItsThreadsShow) {
  const Study study = study_with(R"("runs": 1, "duration": "1100ms", "drain": "300ms",
      "server": {"instances": 2, "egress": {"rate": "12Mbit/s", "queue": 30000}},
      "clients": [{"name": "a", "count": 400, "link": {"loss": 0.05, "duplicate": 0.05}},
                  {"name": "b", "count": 110, "link": {"profile": "poor-mobile"}}],
      "transports": [{"type": "kcp", "preset": "turbo", "session": true}, {"type": "mercury"}, {"type": "tcp"}, {"type": "enet"}],
      "traffic": [{"rate": 8, "size": 40, "reply": 9}, {"from": "server", "broadcast": true, "rate": 4, "size": 300}],
      "events": [{"at": "500ms", "do": "switch_address", "group": "b", "share": 0.1}])");
  const reports::Result in_parts = run_study(study, {.jobs = 12});
  for (const reports::Cell& cell : in_parts.cells) {
    EXPECT_GT(cell.tally.wire.dropped_egress, 0) << cell.transport;
    EXPECT_THAT(cell.tally.violations, IsEmpty()) << cell.transport;
  }
  // A watched crowd is one part.
  EXPECT_EQ(to_json(in_parts), to_json(run_study(study, {.observer = [](const Happening&) {}})));
}

TEST(Crowd, MeetsTheEgressJustAsClientsThatRunTogetherDo) {
  // No two of these are sent at one instant, where only the order of the round would differ.
  const Study study =
      study_with(R"("duration": "1500ms", "clients": 600, "transports": [{"type": "udp"}],
      "server": {"egress": {"rate": "9Mbit/s", "queue": 20000}}, "link": {"delay": {"min": "3ms", "max": "9ms"}},
      "traffic": [{"rate": 10, "arrival": "poisson", "size": 20, "reply": 160, "reliability": "unreliable"}])");
  const RunSpec spec{study.first(), study.cells[0].protocol(), 1};
  Simulation together(spec);
  together.run_to_end();
  const reports::Tally expected = together.finish();
  EXPECT_GT(expected.wire.dropped_egress, 0);
  EXPECT_EQ(to_json(run_behind_egress(spec, {}).value_or(reports::Tally())), to_json(expected));
}

TEST(Crowd, CountsAStormAtItsEgress) {
  const Study study =
      study_with(R"("duration": "6s", "drain": "0s", "clients": 501, "link": {"loss": 0.2},
      "server": {"egress": {"rate": "1500kbit/s"}}, "traffic": [{"from": "server", "rate": 3, "size": 100}])");
  const RunSpec spec{study.first(), study.cells[0].protocol(), 1};
  Simulation together(spec);
  together.run_to_end();
  const std::uint64_t seconds = together.finish().egress.storm_seconds;
  EXPECT_GT(seconds, 0);
  EXPECT_EQ(run_behind_egress(spec, {}).value_or(reports::Tally()).egress.storm_seconds, seconds);
}

TEST(Crowd, IsNotCutWhereClientsShareMore) {
  for (const std::string keys :
       {R"("server": {"socket_buffer": 9000, "egress": {"rate": "1Gbit/s"}})",
        R"("server": {"egress": {"rate": "1Gbit/s"}}, "link": {"delay": "1ms"})"}) {
    const Study study = study_with(R"("clients": 600, )" + keys);
    EXPECT_FALSE(run_behind_egress({study.first(), study.cells[0].protocol(), 1}, {})) << keys;
  }
}

}  // namespace
}  // namespace squall::sim
