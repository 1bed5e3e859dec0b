#include "squall/sim/fit/outage_finder.hpp"

#include <gmock/gmock.h>

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Of 5000 probes, 100 ms apart.
Outages outages_among(auto round_trip_of) {
  ProbeLog log{.format = "made up", .runs = {{}}, .interval = 100ms};
  for (int index = 0; index < 5000; ++index)
    log.runs[0].push_back({index * log.interval, round_trip_of(index)});
  return find_outages(log.runs, OutageRule::of(log));
}

TEST(OutageFinder, TakesNoChanceStreakForAnOutage) {
  for (const double loss : {0.01, 0.2, 0.6, 0.9}) {
    Random random(1);
    const auto independent = [&](int /*index*/) { return random.chance(loss) ? never : 30ms; };
    EXPECT_THAT(outages_among(independent).dropped_ms, IsEmpty()) << loss;
  }
}

TEST(OutageFinder, TellsAStreakFromLoneLosses) {
  const Outages outages = outages_among(
      [](int index) { return index % 100 == 0 || (index >= 250 && index < 260) ? never : 30ms; });
  EXPECT_THAT(outages.dropped_ms, ElementsAre(1000));
  EXPECT_EQ(outages.lost_in_outages, 10);
}

TEST(OutageFinder, TellsAHoldFromAPlateauAndASpike) {
  const Outages outages = outages_among([](int index) {
    if (index >= 100 && index < 120) return 30ms + (120 - index) * 100ms;
    return (index >= 200 && index < 300) || index == 400 ? 2000ms : 30ms;
  });
  EXPECT_THAT(outages.held_ms, ElementsAre(2050));
  EXPECT_EQ(std::ranges::count(outages.was_held, true), 20);
}

}  // namespace
}  // namespace squall::sim
