#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "squall/sim/fit/captures/fitting.hpp"
#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim::captures {
namespace {

using Datagrams = std::vector<Creation>;

/// As a scenario reads them, so that any key that is out of its limits throws.
std::vector<Flow> read_flows(Json list) {
  std::vector<Flow> flows;
  Reading reading;
  for (Json& keys : list) declare_flow(Value::to_read(keys, reading), {}, flows.emplace_back());
  return flows;
}

Datagrams played(const Json& list, Duration length = 60s, Duration jitter = 0s) {
  Datagrams all;
  Random random(7);
  for (const Flow& flow : read_flows(list)) {
    for (Source source(flow, 3, 0); source.next().at < length; source.advance())
      all.push_back(
          {source.next().at + Duration(random.between(0, jitter.count())), source.next().size});
  }
  std::ranges::stable_sort(all, {}, &Creation::at);
  return all;
}

Json fitted(Datagrams ups, Datagrams downs = {}) {
  Capture capture;
  capture.ways[up].sample = std::move(ups);
  capture.ways[down].sample = std::move(downs);
  fit_capture(capture);
  Json list = flows_of(capture);
  read_flows(list);
  return list;
}

Json refitted(const char* list, Duration jitter = 0s) {
  return fitted(played(Json::parse(list), 60s, jitter));
}

double tick_rate(const Json& flow) { return flow.value("rate", 0.0) / flow.value("burst", 1.0); }

double bytes_in(const Datagrams& datagrams) {
  double bytes = 0;
  for (const Creation& each : datagrams) bytes += each.size;
  return bytes;
}

TEST(FittedFlows, ASteadyTickComesBackAsItWasWritten) {
  EXPECT_EQ(refitted(R"([{"rate": 30, "size": 48}])", 8ms).dump(),
            R"([{"name":"up","from":"client","rate":30,"arrival":"periodic","size":48}])");
}

TEST(FittedFlows, RandomArrivalsAreNeitherTicksNorBursts) {
  for (const double rate : {2, 40, 3000}) {
    const Json flows = fitted(
        played({{{"rate", rate}, {"arrival", "poisson"}, {"size", {{"min", 20}, {"max", 900}}}}}));
    ASSERT_EQ(flows.size(), 1);
    EXPECT_EQ(flows[0]["arrival"], "poisson");
    EXPECT_FALSE(flows[0].contains("burst")) << flows;
  }
}

TEST(FittedFlows, BurstsKeepTheirTick) {
  for (const double burst : {0.75, 1.5, 2.5, 4.0, 30.0}) {
    for (const Duration jitter : {100us, 5000us}) {
      const Json flows =
          fitted(played({{{"rate", 20 * burst}, {"burst", burst}, {"size", 9}}}, 60s, jitter));
      EXPECT_EQ(flows[0]["arrival"], "periodic") << flows;
      EXPECT_NEAR(tick_rate(flows[0]), 20, 0.4) << flows;
    }
  }
}

TEST(FittedFlows, RandomBurstsKeepTheirSize) {
  const Json flow =
      refitted(R"([{"rate": 200, "burst": 5, "arrival": "poisson", "size": 9}])", 50us)[0];
  EXPECT_EQ(flow["arrival"], "poisson");
  EXPECT_NEAR(flow.value("burst", 1.0), 5, 0.25);
}

TEST(FittedFlows, AcksBetweenTicksBecomeAFlowOfTheirOwn) {
  for (const double acks : {5, 25}) {
    const Json flows =
        fitted(played({{{"name", "a"}, {"rate", acks}, {"arrival", "poisson"}, {"size", 12}},
                       {{"name", "b"}, {"rate", 20}, {"size", 400}}}));
    ASSERT_EQ(flows.size(), 2) << flows;
    EXPECT_EQ(flows[0]["arrival"], "poisson");
    EXPECT_EQ(flows[1].dump(),
              R"({"name":"up-large","from":"client","rate":20,"arrival":"periodic","size":400})");
  }
}

TEST(FittedFlows, SkewedSizesKeepTheirMeanAndQuantilesOnOneTick) {
  Datagrams real;
  Random random(5);
  for (int i = 0; i < 60'000; ++i) {
    const double size =
        random.chance(0.3) ? 11 : std::min(1400.0, 80 * portable_exp(random.normal()));
    real.push_back({i * 1ms, static_cast<std::uint32_t>(size)});
  }
  const Json flows = fitted(real);
  ASSERT_EQ(flows.size(), 1);
  const Datagrams again = played(flows);
  EXPECT_NEAR(bytes_in(again) / bytes_in(real), 1, 0.02);
  for (const double share : {0.2, 0.5, 0.9, 0.99}) {
    const double size = value_at_share(sorted_sizes(real), share);
    EXPECT_NEAR(value_at_share(sorted_sizes(again), share), size, 2 + 0.1 * size) << share;
  }
}

TEST(FittedFlows, ALongSilenceDoesNotThinTheRate) {
  Datagrams ticks = played({{{"rate", 50}, {"size", 9}}}, 20s);
  for (Creation& each : ticks) each.at += each.at > 10s ? 1h : 0h;
  for (const Json& flow : fitted(ticks, ticks)) EXPECT_EQ(flow["rate"], 50);
  EXPECT_EQ(fitted(played({{{"rate", 0.1}, {"size", 9}}}, 1h))[0]["rate"], 0.1);
}

TEST(FittedFlows, ExtremesStayWithinTheLimitsOfAFlow) {
  const Json exchange = fitted({{0ms, 0}}, {{3ms, 65527}});
  EXPECT_EQ(exchange[0]["size"], 1);
  EXPECT_EQ(exchange[1]["rate"], 1);
  EXPECT_EQ(fitted({{0s, 5}, {24h * 9999, 5}})[0]["rate"], lowest_rate);
  EXPECT_EQ(fitted(Datagrams(150'000, {0s, 5}))[0]["rate"], highest_rate);
  Random random(9);
  for (int round = 0; round < 40; ++round) {
    Datagrams odd(1 + random.below(40));
    Time time{};
    for (Creation& each : odd) {
      time += Duration(random.below(std::uint64_t{1} << random.below(55)));
      each = {time, static_cast<std::uint32_t>(random.below(1U << random.below(17)))};
    }
    EXPECT_NO_THROW(fitted(odd));
  }
}

TEST(FittedFlows, AFractionOfABurstIsSpreadEvenly) {
  const Datagrams all = played({{{"rate", 25}, {"burst", 2.5}, {"size", 9}}}, 400ms);
  std::vector<std::int64_t> ticks;
  for (const Creation& each : all) ticks.push_back((each.at - all[0].at) / 100ms);
  EXPECT_THAT(ticks, testing::ElementsAre(0, 0, 0, 1, 1, 2, 2, 2, 3, 3));
}

TEST(FittedFlows, BadSizeClassesAreRefused) {
  for (const char* size : {"[]", "[9]", R"([{"min": 9, "max": 8}])", R"([{"min": 9}])",
                           R"([{"min": 9, "max": 9, "weight": 0}])"}) {
    EXPECT_THROW(read_flows({{{"rate", 1}, {"size", Json::parse(size)}}}), BadInput) << size;
  }
}

}  // namespace
}  // namespace squall::sim::captures
