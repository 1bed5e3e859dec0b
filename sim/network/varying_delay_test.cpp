#include "squall/sim/network/varying_delay.hpp"

#include <cmath>
#include <numbers>

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

Delay delay_from(const std::string& json) {
  return study_with(R"("link": {"delay": )" + json + "}").first().groups[0].link[up].usual.delay;
}

/// In milliseconds, of probes at even intervals.
std::vector<double> probe_delays(const Delay& delay, Duration gap, int count,
                                 bool keeps_order = true) {
  VaryingDelay varying(delay, keeps_order, Random(1));
  std::vector<double> delays;
  for (Time at{}; at < count * gap; at += gap)
    delays.push_back(static_cast<double>((varying.arrival(at) - at).count()) / 1e6);
  return delays;
}

TEST(VaryingDelay, HasTheDistributionThatWasWrittenHoweverFastItVaries) {
  struct Case {
    const char* keys;
    double p50;
    double p99;
  };
  for (const auto& [keys, p50, p99] :
       {Case{R"("min": "20ms", "mean": "60ms")", 20 + 40 * std::numbers::ln2,
             20 + 40 * std::log(100)},
        Case{R"("min": "20ms", "max": "120ms")", 70, 119},
        Case{R"("min": "20ms", "mean": "30ms", "distribution": "pareto")", 20 * std::cbrt(2),
             20 * std::cbrt(100)},
        Case{R"("min": "20ms", "mean": "30ms", "distribution": "lognormal")",
             20 + 10 * std::exp(-0.5), 20 + 10 * std::exp(2.326 - 0.5)},
        Case{R"("min": "10ms", "p50": "20ms", "p99": "150ms", "max": "200ms")", 20, 150}}) {
    for (const std::string span : {"10ms", "150ms"}) {
      std::vector<double> delays =
          probe_delays(delay_from(std::string("{") + keys + R"(, "varies_over": ")" + span + "\"}"),
                       200ms, 40'000);
      std::ranges::sort(delays);
      EXPECT_NEAR(delays[20'000], p50, 0.02 * p50) << keys << span;
      EXPECT_NEAR(delays[39'600], p99, 0.07 * p99) << keys << span;
    }
  }
}

TEST(VaryingDelay, IsTheSameWhateverIsSentAndKeepsOrder) {
  const Delay delay = delay_from(R"({"min": "20ms", "mean": "60ms", "varies_over": "50ms"})");
  const std::vector<double> dense = probe_delays(delay, 5ms, 40'000);
  const std::vector<double> sparse = probe_delays(delay, 2s, 100);
  for (std::size_t i = 0; i < sparse.size(); ++i) EXPECT_EQ(sparse[i], dense[400 * i]);
  const auto overtakes = [](double before, double after) { return after + 5.000001 < before; };
  EXPECT_EQ(std::ranges::adjacent_find(dense, overtakes), dense.end());
  const std::vector<double> unordered = probe_delays(delay, 5ms, 1000, false);
  EXPECT_NE(std::ranges::adjacent_find(unordered, overtakes), unordered.end());
}

TEST(VaryingDelay, ForgetsOverItsTime) {
  const std::vector<double> delays = probe_delays(
      delay_from(R"({"min": "20ms", "max": "22ms", "varies_over": "1s"})"), 1s, 40'000);
  double together = 0;
  for (std::size_t i = 1; i < delays.size(); ++i)
    together += (delays[i] - 21) * (delays[i - 1] - 21);
  EXPECT_NEAR(3 * together / 40'000, std::exp(-1), 0.02);
}

TEST(VaryingDelay, MayBeTheSameBothWays) {
  const std::string keys = R"("transports": [{"type": "udp"}], "duration": "1h",
      "link": {"delay": {"min": "1ms", "max": "11ms", "varies_over": "1s"}},
      "traffic": [{"rate": 5, "size": 9, "reply": 9}])";
  EXPECT_NEAR(Played(keys)["round_trip_ms.p90"], 22 - 10 * std::sqrt(0.2), 0.6);
  EXPECT_NEAR(Played(keys, {"link.delay.both_ways=true"})["round_trip_ms.p90"], 20, 0.6);
}

TEST(VaryingDelay, ItsKeysAreChecked) {
  const auto objection = [](const std::string& delay) {
    return objection_to(R"("link": {"delay": {"min": "9ms", )" + delay + "}}");
  };
  EXPECT_THAT(objection(R"("p50": "20ms", "p90": "15ms", "max": "1s")"),
              HasSubstr("p90: is less than \"p50\""));
  EXPECT_THAT(objection(R"("p50": "20ms")"), HasSubstr("needs \"max\""));
  EXPECT_THAT(objection(R"("max": "20ms", "varies_over": "datagram", "both_ways": true)"),
              HasSubstr("both_ways: cannot go with"));
  EXPECT_THAT(
      objection_to(R"("client": {"lateness": {"min": "0ms", "max": "1ms", "varies_over": "1s"}})"),
      HasSubstr("unknown key"));
}

}  // namespace
}  // namespace squall::sim
