#include <fmt/format.h>

#include <numeric>

#include "squall/reports/render/render.hpp"
#include "squall/reports/result/interval.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/sim/play_test.hpp"
#include "squall/sim/scenario/profiles.hpp"

// A run is a fair sample of the network, and its interval holds the truth.
namespace squall::sim {
namespace {

constexpr const char* probes =
    R"("transports": [{"type": "udp"}], "drain": "1s",
       "traffic": [{"rate": 5, "size": 20, "reliability": "unreliable"}])";

double delivered_on(const std::string& link, const std::string& timing) {
  return Played(fmt::format(R"({}, {}, "link": {})", probes, timing, link))["delivered.share"];
}

Study with_usual_runs(const std::string& keys, const Overrides& overrides = {}) {
  return read_study_text(
      fmt::format(R"({{"transports": [{{"type": "udp"}}, {{"type": "kcp", "session": true}}],
                       "traffic": [{{"rate": 5, "size": 20}}], {}}})",
                  keys),
      overrides);
}

constexpr const char* rare_outage =
    R"("link": {"outages": [{"for": "15s", "about_every": "25min"}]})";

TEST(FairSample, ARunBeginsInASpellAsOftenAsAnyInstantIsInOne) {
  EXPECT_NEAR(delivered_on(R"({"spells": {"mean_gap": "3min", "mean_length": "1min", "loss": 1}})",
                           R"("duration": "2s", "runs": 256)"),
              0.75, 0.01);
}

TEST(FairSample, AChainOfLossesBeginsInItsSteadyState) {
  EXPECT_NEAR(delivered_on(R"({"loss": {"share": "30%", "burst": 1000}})",
                           R"("duration": "1s", "runs": 1000)"),
              0.7, 0.05);
}

TEST(FairSample, FewRunsMeetTheirShareOfOutages) {
  for (const char* seed : {"1", "65", "64001"}) {
    EXPECT_NEAR(delivered_on(R"({"outages": [{"for": "30s", "about_every": "5min"}]})",
                             fmt::format(R"("duration": "30s", "runs": 64, "seed": {})", seed)),
                0.9, 0.01);
  }
}

TEST(FairSample, RunsAreSpreadOverATraceUnlessItsStartIsWritten) {
  // A chance each millisecond for 30 s, and then none for 10.
  CapacityTrace trace(30'000);
  std::iota(trace.begin(), trace.end(), 1);
  trace.push_back(40'000);
  const auto in_time = [&](const std::string& keys) {
    Reading reading;
    reading.traces["t"] = std::make_shared<CapacityTrace>(trace);
    const Study study =
        read_study(parse_document(fmt::format(
                       R"({{{}, "duration": "2s", "link": {{"trace": "t"{}}}}})", probes, keys)),
                   reading);
    const reports::Traffic all = run_study(study).cells[0].tally.all;
    return reports::ratio(all.within[1].count, all.messages.sent);
  };
  EXPECT_NEAR(in_time(""), 0.75, 0.01);
  EXPECT_NEAR(in_time(R"(, "discipline": "fq_codel")"), 0.75, 0.01);
  EXPECT_EQ(in_time(R"(, "trace_start": "0s")"), 1);
  EXPECT_EQ(in_time(R"(, "trace_start": "33s")"), 0);
  EXPECT_THAT(objection_to(R"("link": {"trace_start": "1s"})"), HasSubstr("does nothing without"));
}

TEST(FairSample, JitterHasItsMeanAtAnyRateUnlessEachDatagramIsToDrawItsOwn) {
  const auto mean_ms = [](int rate, const char* keys) {
    return Played(fmt::format(R"({}, "duration": "100s", "runs": 3,
                                 "link": {{"delay": {{"min": "10ms", "mean": "40ms"{}}}}})",
                              probes, keys),
                  {fmt::format("traffic.rate={}", rate)})["latency_ms.mean"];
  };
  EXPECT_NEAR(mean_ms(10, ""), 40, 2.5);
  EXPECT_NEAR(mean_ms(300, ""), 40, 2.5);
  EXPECT_GT(mean_ms(300, R"(, "varies_over": "datagram")"), 80);
}

TEST(FairSample, WithoutOrderEachDatagramDrawsItsOwnDelay) {
  const auto digest = [](const char* keys) {
    return Played(
               fmt::format(
                   R"("link": {{"keep_order": false, "delay": {{"min": "5ms", "max": "50ms"{}}}}})",
                   keys))
        .cell.tally.digest;
  };
  EXPECT_EQ(digest(""), digest(R"(, "varies_over": "datagram")"));
  EXPECT_NE(digest(""), digest(R"(, "varies_over": "100ms")"));
}

TEST(FairSample, AShareOfOneClientIsThatShareOfTheRuns) {
  const std::string timing = R"("duration": "2s", "drain": "1s", "runs": 16)";
  EXPECT_EQ(Played(timing + R"(, "transports": [{"type": "kcp", "session": true}],
                   "events": [{"at": "1s", "do": "reconnect", "share": "25%"}])")
                ["sessions.opened"],
            16 + 4);
  EXPECT_EQ(Played(timing + R"(, "transports": [{"type": "kcp", "session": {"reject": "25%"}}])")
                ["sessions.rejected"],
            4);
}

TEST(UsualRuns, MeetTheRarestConditionTwentyTimes) {
  EXPECT_EQ(with_usual_runs(R"("link": {"loss": "5%"})").first().runs, 10);
  EXPECT_EQ(with_usual_runs(rare_outage).first().runs, 400);
  EXPECT_EQ(with_usual_runs(std::string(rare_outage) + R"(, "clients": 8)").first().runs, 50);
  EXPECT_EQ(with_usual_runs(std::string(rare_outage) + R"(, "runs": 3)").first().runs, 3);
  EXPECT_EQ(with_usual_runs(rare_outage, {.is_in_real_time = true}).first().runs, 10);
}

TEST(UsualRuns, AreBoundedByWorkAndTheSameForAnyPartOfAStudy) {
  const std::vector<std::string> busy{"traffic.rate=200"};
  const Study whole = with_usual_runs(rare_outage, {.settings = busy});
  EXPECT_EQ(whole.first().runs, 80);
  EXPECT_EQ(Json::parse(whole.resolved)["runs"], 80);
  EXPECT_EQ(with_usual_runs(rare_outage, {.settings = busy, .transports = {"udp"}, .shards = 4})
                .first()
                .runs,
            80);
}

TEST(UsualRuns, TooFewAreOwnedUpTo) {
  const std::string keys = fmt::format(R"({}, {}, "duration": "60s")", probes, rare_outage);
  const Played few(keys, {"runs=4"});
  EXPECT_LT(few["within.100ms.low"], 0.97);
  EXPECT_THAT(answer(few.result),
              HasSubstr("4 runs are too few to be sure of meeting an outage of 15s, so the truth "
                        "may differ: use --runs 100 or more."));
  EXPECT_THAT(answer(Played(keys, {"runs=100"}).result), testing::Not(HasSubstr("too few")));
}

TEST(UsualRuns, TooFewShowNoTie) {
  const Played few(
      fmt::format(R"({}, "duration": "60s", "runs": 4, "traffic": [{{"rate": 20, "size": 9}}],
                     "transports": [{{"type": "tcp"}}, {{"type": "kcp", "preset": "turbo"}}])",
                  rare_outage));
  EXPECT_THAT(answer(few.result), HasSubstr("These runs cannot tell"));
}

// scripts/validate-intervals does the same at full size, for more transports.
TEST(Intervals, HoldTheTruthOnEveryProfileThoughTheRunsAreFew) {
  constexpr int trials = 100;
  std::vector<std::string> links{rare_outage};
  for (const Profile& profile : profiles())
    links.push_back(fmt::format(R"("link": {{"profile": "{}"}})", profile.name));
  for (const std::string& link : links) {
    const Study study =
        study_with(fmt::format(R"({}, {}, "duration": "10s", "runs": 5)", probes, link));
    const Scenario& scenario = study.first();
    std::vector<reports::Cell> cells(trials, study.cells[0].blank());
    reports::Traffic pooled;
    for (std::uint64_t seed = 0; seed < trials * scenario.runs; ++seed) {
      const reports::Tally run = run_once(scenario, scenario.protocols[0], seed);
      cells[seed / scenario.runs].tally.merge(run);
      merge(pooled, run.all);
    }
    const double truth = reports::ratio(pooled.within[0].count, pooled.messages.sent);
    EXPECT_GE(std::ranges::count_if(
                  cells,
                  [&](const reports::Cell& cell) {
                    const auto interval = interval_of({&cell}, cell.tally.all.within[0]);
                    return interval && interval->low <= truth && truth <= interval->high;
                  }),
              92)
        << link;
  }
}

}  // namespace
}  // namespace squall::sim
