#include <fmt/format.h>
#include <fmt/ranges.h>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/series.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// The keys of a scenario that is likely to have something wrong with it.
std::string troubled_scenario(std::uint64_t seed) {
  Random random(seed);
  const auto any = [&](std::initializer_list<const char*> choices) {
    return std::string(*(choices.begin() + random.below(choices.size())));
  };
  const std::string kcp =
      fmt::format(R"("type": "kcp", "preset": "{}")",
                  any({"default", "normal", "turbo", "turbo-cc", "kcptun-fast"}));
  const std::string transport =
      random.below(2) == 0
          ? kcp + any({"", "", R"(, "send_window": 8)", R"(, "min_rto": "300ms")",
                       R"(, "session": {"timeout": "2s", "heartbeat": "500ms"})",
                       R"(, "session": {"liveness": "unacked"})",
                       R"(, "server": {"send_window": 4, "mtu": 1400})"})
          : any({R"("type": "mercury")", R"("type": "mercury", "preset": "internal")",
                 R"("type": "mercury", "window": 4)", R"("type": "mercury", "regular": false)",
                 R"("type": "enet")", R"("type": "tcp")", R"("type": "udp")"});
  std::string link =
      R"("delay": )" + any({R"("2ms")", R"("20ms")", R"("45ms")", R"("120ms")",
                            R"({"min": "20ms", "mean": "50ms", "varies_over": "100ms"})"});
  link += any({"", "", R"(, "loss": "2%")", R"(, "loss": "10%")", R"(, "loss": "30%")",
               R"(, "down": {"loss": "70%"})", R"(, "loss": {"share": "5%", "lasting": "100ms"})"});
  link += any({"", "", "", R"(, "rate": "200kbit/s")", R"(, "rate": "1Mbit/s")",
               R"(, "rate": "20Mbit/s")"});
  link += any({"", "", "", "", R"(, "mtu": 1000)", R"(, "corrupt": "1%")",
               R"(, "reorder": {"share": "10%", "by": "60ms"})",
               R"(, "timeline": [{"at": "4s", "for": "4s", "loss": 1}])"});
  std::string flows =
      any({R"({"rate": 2, "arrival": "poisson", "size": 50})", R"({"rate": 30, "size": 100})",
           R"({"rate": 20, "arrival": "poisson", "size": 60, "reply": 60})",
           R"({"from": "server", "rate": 30, "size": 400, "reliability": "unreliable"})",
           R"({"from": "server", "rate": 40, "burst": 80, "size": 50})"});
  flows += any({"", "", R"(, {"from": "server", "rate": 5, "size": 3000})",
                R"(, {"from": "server", "messages": [{"at": "1s", "size": 200000}]})"});
  const std::string tick = any({"10ms", "10ms", "16ms", "50ms"});
  const std::string server =
      any({"", "", "", "", R"("reads": 1)", R"("egress": {"rate": "300kbit/s"})"});
  return fmt::format(
      R"("duration": "15s", "drain": "10s", "runs": 4, "tick": "{}", "server": {{{}}}, )"
      R"("transports": [{{{}}}], "link": {{{}}}, "traffic": [{}])",
      tick, server, transport, link, flows);
}

bool is_disqualified(const Played& played) { return !flaws_of(played.cell).empty(); }

/// By more than two points, and more than the runs' noise.
bool has_fallen(const reports::Series& before, const reports::Series& after) {
  return after.value && before.value > after.value && gap_between(before, after).exceeds(0.02, 1);
}

void expect_no_harm(const Played& before, const Played& after) {
  // What was refused, too large for the path or taken with damage now has to be carried.
  const auto spoilt = [](const reports::Tally& tally) {
    return std::array{tally.counter("refused_while_open"), tally.wire.dropped_oversize,
                      tally.counter("damage_unchecked")};
  };
  for (std::size_t i = 0; i < 3; ++i) {
    if (spoilt(before.cell.tally)[i] > 0 && spoilt(after.cell.tally)[i] == 0) return;
  }
  EXPECT_LE(is_disqualified(after), is_disqualified(before));
  using reports::Series;
  EXPECT_FALSE(has_fallen(Series::delivered({&before.cell}), Series::delivered({&after.cell})));
  EXPECT_FALSE(has_fallen(Series::within({&before.cell}, 1), Series::within({&after.cell}, 1)));
}

TEST(Advice, CanBeWrittenAndDoesNoHarm) {
  const char* wanted = std::getenv("SQUALL_ADVICE_CASES");
  const std::uint64_t cases = wanted == nullptr ? 150 : std::stoull(wanted);
  reports::Counts followed;
  for (std::uint64_t seed = 0; seed < cases; ++seed) {
    const std::string keys = troubled_scenario(seed);
    const Played before(keys);
    for (const auto& [id, detail, settings] : before.cell.findings) {
      if (!settings) continue;
      SCOPED_TRACE(fmt::format("{} on {{{}}} with {}", id, keys, fmt::join(*settings, " ")));
      expect_no_harm(before, Played(keys, *settings));
      ++followed[id];
    }
  }
  for (const auto& [id, count] : followed) RecordProperty(id, static_cast<int>(count));
  EXPECT_GE(followed.size(), 7);
}

}  // namespace
}  // namespace squall::sim
