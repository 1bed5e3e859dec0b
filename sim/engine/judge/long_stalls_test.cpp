#include "squall/sim/engine/judge/long_stalls.hpp"

#include <fmt/format.h>

#include "squall/sim/engine/judge/judge.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(LongStalls, ThoseThatTouchAreOneAndShortOnesAreNone) {
  const Study study = study_with(R"("duration": "9s", "drain": "1s",
      "client": {"stalls": [{"at": "1s", "for": "600ms"}, {"at": "1600ms", "for": "600ms"}, {"at": "4s", "for": "600ms"}]},
      "server": {"stalls": [{"at": "0s", "for": "1s"}, {"at": "8s", "for": "60s"}]})");
  const LongStalls stalls(study.first(), 1s);
  std::vector<std::pair<Time, Time>> found;
  for (const auto& [from, until] : stalls.of(0)) found.emplace_back(from, until);
  EXPECT_THAT(
      found, ElementsAre(testing::Pair(0s, 1s), testing::Pair(1s, 2200ms), testing::Pair(8s, 10s)));
}

TEST(LongStalls, ATimeoutThatOneCausesBreaksNothing) {
  std::uint64_t survived = 0;
  for (const char* transport :
       {R"({"type": "kcp", "preset": "turbo", "session": true})",
        R"({"type": "kcp", "session": {"liveness": "unacked"}})", R"({"type": "enet"})",
        R"({"type": "quic", "idle_timeout": "10s", "keep_alive": "2s"})"}) {
    for (const char* end : {"client", "server"}) {
      // The first begins before the handshake is done.
      for (const auto& [head_start, at] :
           {std::pair("1ms", "0s"), {"500ms", "0s"}, {"500ms", "3s"}}) {
        const std::string keys = fmt::format(
            R"("duration": "45s", "runs": 1, "transports": [{}], "traffic": [{{"rate": 2, "size": 9, "reply": 9}}],
               "head_start": {{"client": "{}"}}, "{}": {{"stalls": {{"at": "{}", "for": "40s"}}}})",
            transport, head_start, end, at);
        const Played played(keys);
        EXPECT_THAT(played.cell.tally.failed_runs, IsEmpty()) << keys;
        survived += played.cell.tally.sessions().survived;
      }
    }
  }
  // With "unacked", a stalled client is owed nothing, and so keeps its session.
  EXPECT_EQ(survived, 3);
}

TEST(LongStalls, OneExcusesNoTimeoutBeforeItOrLongAfter) {
  const Study study =
      study_with(R"("duration": "60s", "transports": [{"type": "kcp", "session": true}],
      "client": {"stalls": {"at": "20s", "for": "12s"}})");
  const auto may_time_out_at = [&](Time time) {
    Scheduler clock(0ns);
    Judge judge({study.first(), study.cells[0].protocol(), 1}, clock);
    for (unsigned second = 0; second * 1s < time; ++second) {
      clock.advance(second * 1s);
      if (second >= 20 && second <= 32) continue;
      for (const Direction direction : {up, down})
        judge.wire().arrived({{.direction = direction}, clock.now(), second + 1});
    }
    judge.noticed(0, down, {Notice::Kind::timed_out}, 0ns);
    return judge.meter().tally().failed_runs.empty();
  };
  EXPECT_FALSE(may_time_out_at(19s));
  EXPECT_FALSE(may_time_out_at(22s));
  EXPECT_TRUE(may_time_out_at(30s));
  EXPECT_FALSE(may_time_out_at(50s));
}

}  // namespace
}  // namespace squall::sim
