#include "squall/sim/network/link.hpp"

#include <cmath>

#include "squall/sim/network/network.hpp"
#include "squall/sim/play_test.hpp"
#include "squall/sim/scenario/link_keys.hpp"
#include "squall/sim/scenario/profiles.hpp"

// Each fault against its closed form. The tolerances are about four standard errors.
namespace squall::sim {
namespace {

/// The fates of datagrams sent up a link at even intervals.
class Sample {
 public:
  explicit Sample(const std::string& link, int count = 200'000, Duration gap = 1ms,
                  std::size_t size = 100)
      : Sample(study_with("\"link\": " + link).first().groups[0].link[up], count, gap, size) {}
  Sample(const Path& path, int count, Duration gap, std::size_t size) : gap_(gap) {
    Scheduler scheduler(0ns);
    Network network({scheduler, 0}, {scheduler, 1}, {.seed = 1});
    const BothWays<Path> paths{path, path};
    const auto line = network.connect(paths, 0);
    const Buffer bytes(size);
    for (int i = 0; i < count; ++i) {
      scheduler.advance(i * gap);
      network.send(*line, {}, bytes);
      network.take_settled([&](const Datagram& datagram) { fates.push_back(datagram.fate); });
      while (scheduler.next_time() != never) network.land(scheduler.take_event().number);
    }
  }

  [[nodiscard]] double share(const std::function<bool(const Fate&)>& test) const {
    return static_cast<double>(std::ranges::count_if(fates, test)) /
           static_cast<double>(fates.size());
  }
  [[nodiscard]] double lost() const {
    return share([](const Fate& fate) { return fate.drop != Drop::no; });
  }
  [[nodiscard]] double mean_burst() const {
    return lost() / share([&](const Fate& fate) {
             return fate.drop != Drop::no &&
                    (fate.number == 1 || fates[fate.number - 2].drop == Drop::no);
           });
  }
  [[nodiscard]] double delay_ms(const Fate& fate) const {
    return static_cast<double>(
               (fate.copies[0].arrives - static_cast<std::int64_t>(fate.number - 1) * gap_)
                   .count()) /
           1e6;
  }
  [[nodiscard]] double slower_than(double ms) const {
    return share([&](const Fate& fate) { return delay_ms(fate) > ms; });
  }
  [[nodiscard]] double overtaken() const {
    return share([&](const Fate& fate) {
      return fate.number < fates.size() &&
             fates[fate.number].copies[0].arrives < fate.copies[0].arrives;
    });
  }
  [[nodiscard]] std::vector<std::uint64_t> lost_numbers() const {
    std::vector<std::uint64_t> numbers;
    for (const Fate& fate : fates) {
      if (fate.drop != Drop::no) numbers.push_back(fate.number);
    }
    return numbers;
  }

  std::vector<Fate> fates;

 private:
  Duration gap_;
};

TEST(Link, IndependentLossHasGeometricBursts) {
  const Sample sample(R"({"loss": "10%"})");
  EXPECT_NEAR(sample.lost(), 0.1, 0.003);
  EXPECT_NEAR(sample.mean_burst(), 1 / 0.9, 0.01);
}

TEST(Link, BurstLossHasItsShareAndLength) {
  const Sample sample(R"({"loss": {"share": "10%", "burst": 5}})");
  EXPECT_NEAR(sample.lost(), 0.1, 0.008);
  EXPECT_NEAR(sample.mean_burst(), 5, 0.3);
}

TEST(Link, BlackoutsCoverTheirShareOfTimeWhateverIsSent) {
  const std::string link = R"({"loss": {"share": "20%", "lasting": "20ms"}})";
  const Sample dense(link);
  EXPECT_NEAR(dense.lost(), 0.2, 0.02);
  EXPECT_NEAR(dense.mean_burst(), 20, 2);
  for (const Fate& fate : Sample(link, 1000, 200ms).fates)
    EXPECT_EQ(fate.drop, dense.fates[200 * (fate.number - 1)].drop);
}

TEST(Link, AnOutageComesOnceInEachPeriodAndDropsOrHolds) {
  const Sample dropped(R"({"outages": [{"for": "100ms", "about_every": "2s"}]})");
  EXPECT_NEAR(dropped.lost(), 0.05, 0.0005);
  EXPECT_NEAR(dropped.mean_burst(), 100, 2);
  const Sample held(R"({"outages": [{"for": "100ms", "about_every": "2s", "datagrams": "held"}]})");
  EXPECT_EQ(held.lost() + held.overtaken(), 0);
  EXPECT_NEAR(held.slower_than(20 + 50), 0.025, 0.001);
}

TEST(Link, OutagesStrikeBothWaysAtOnceAndBlackoutsEachAlone) {
  const auto answered = [](const std::string& link) {
    const Played played(
        R"("transports": [{"type": "udp"}], "duration": "200s", "link": {"delay": "1ms", )" + link +
        R"(}, "traffic": [{"rate": 20, "size": 9, "reply": 9}])");
    return static_cast<double>(played.cell.tally.all.round_trip.total) / played["messages.sent"];
  };
  EXPECT_NEAR(answered(R"("outages": [{"for": "1s", "about_every": "2s"}])"), 0.5, 0.01);
  EXPECT_NEAR(answered(R"("loss": {"share": 0.5, "lasting": "100ms"})"), 0.25, 0.03);
}

TEST(Link, EveryProfileLooksTheSameToSlowProbesAndFastOnes) {
  for (const Profile& profile : profiles()) {
    const std::string keys =
        std::string(R"("transports": [{"type": "udp"}], "duration": "15min", "runs": 1,
        "traffic": [{"rate": 50, "size": 9}], "link": {"profile": ")") +
        profile.name + "\"}";
    const Played fast(keys);
    const Played slow(keys, {"traffic.rate=5"});
    const double loss = fast["link.up.loss"];
    const double mean = fast["link.up.delay_ms.mean"];
    EXPECT_NEAR(slow["link.up.loss"], loss, 4 * std::sqrt(loss / 4500)) << profile.name;
    EXPECT_NEAR(slow["link.up.delay_ms.mean"], mean, 0.05 * mean) << profile.name;
    EXPECT_EQ(fast["link.up.overtaking"], 0) << profile.name;
  }
}

TEST(Link, ResultsShowWhatDatagramsMet) {
  const Played played(R"("transports": [{"type": "udp"}], "traffic": [{"rate": 100, "size": 972}],
      "link": {"rate": "1Mbit/s", "timeline": [{"at": "5s", "for": "2s", "loss": 1}]})");
  EXPECT_EQ(played["link.up.loss"], 0.1);
  EXPECT_EQ(played["link.up.longest_loss_ms"], 1990);
  EXPECT_EQ(played["link.up.delay_ms.mean"], 28);
  EXPECT_EQ(played["link.down.datagrams"], 0);
}

TEST(Link, AnUnlimitedQueueDropsNothing) {
  const Sample flood(R"({"rate": "2Mbit/s", "queue": " Unlimited"})", 10'000, 1ms, 972);
  EXPECT_EQ(flood.lost(), 0);
  EXPECT_EQ(flood.delay_ms(flood.fates.back()), 40'000 - 9999 + 20);
}

TEST(Link, GilbertElliottLosesItsStationaryShare) {
  EXPECT_NEAR(Sample(R"({"loss": {"p": 0.05, "r": 0.2, "bad": 0.6, "good": 0.01}})").lost(),
              0.2 * 0.6 + 0.8 * 0.01, 0.006);
}

TEST(Link, EachDelayHasItsTail) {
  const auto tail = [](const std::string& delay, double ms) {
    return Sample(R"({"keep_order": false, "delay": )" + delay + "}").slower_than(ms);
  };
  EXPECT_NEAR(tail(R"({"min": "10ms", "max": "50ms"})", 40), 0.25, 0.004);
  EXPECT_NEAR(tail(R"({"min": "10ms", "mean": "20ms"})", 30), std::exp(-2), 0.004);
  EXPECT_NEAR(tail(R"({"min": "10ms", "mean": "20ms", "distribution": "pareto"})", 50), 1 / 25.0,
              0.002);
  EXPECT_NEAR(tail(R"({"min": "10ms", "mean": "20ms", "distribution": "lognormal"})", 20),
              std::erfc(0.5 / std::sqrt(2)) / 2, 0.004);
  EXPECT_EQ(tail(R"({"min": "10ms", "mean": "20ms"})", 9.999), 1);
}

TEST(Link, JitterReordersOnlyWithoutKeepOrder) {
  EXPECT_EQ(Sample(R"({"delay": {"min": "10ms", "max": "20ms"}})").overtaken(), 0);
  EXPECT_NEAR(
      Sample(R"({"delay": {"min": "10ms", "max": "20ms"}, "keep_order": false})").overtaken(),
      0.9 * 0.9 / 2, 0.004);
}

TEST(Link, AReorderedDatagramIsHeldBackAndOvertaken) {
  const Sample sample(R"({"reorder": {"share": "10%", "by": "30ms"}})");
  EXPECT_NEAR(sample.slower_than(49.9), 0.1, 0.003);
  EXPECT_NEAR(sample.overtaken(), 0.1 * 0.9, 0.003);
}

TEST(Link, DuplicatesHaveTheirShareAndMoveNoLoss) {
  const Sample sample(
      R"({"loss": "10%", "duplicate": "20%", "delay": {"min": "10ms", "max": "20ms"}, "keep_order": false})");
  EXPECT_NEAR(sample.share([](const Fate& fate) {
    return fate.copy_count == 2 && fate.copies[0].arrives != fate.copies[1].arrives;
  }),
              0.9 * 0.2, 0.004);
  EXPECT_EQ(sample.lost_numbers(), Sample(R"({"loss": "10%"})").lost_numbers());
}

TEST(Link, CorruptionFlipsABitAnywhere) {
  const Sample sample(R"({"corrupt": "20%"})");
  EXPECT_NEAR(sample.share([](const Fate& fate) { return fate.copies[0].flipped_bit < 800; }), 0.2,
              0.004);
  EXPECT_NEAR(sample.share([](const Fate& fate) { return fate.copies[0].flipped_bit < 200; }), 0.05,
              0.002);
}

TEST(Link, TheMtuCountsTheHeaders) {
  EXPECT_EQ(Sample("{}", 1, 1ms, 1472).lost(), 0);
  EXPECT_EQ(Sample("{}", 1, 1ms, 1473).fates[0].drop, Drop::oversize);
}

TEST(Link, EveryFragmentMustArrive) {
  EXPECT_NEAR(
      Sample(R"({"mtu": 576, "oversize": "fragment", "loss": 0.1})", 200'000, 1ms, 1200).lost(),
      1 - 0.9 * 0.9 * 0.9, 0.004);
}

TEST(Link, ABottleneckSerialisesAndDropsTheTail) {
  const Sample burst(R"({"rate": "1Mbit/s", "queue": 3000})", 5, 0ms, 972);
  EXPECT_EQ(burst.delay_ms(burst.fates[2]), 20 + 3 * 8);
  EXPECT_THAT(burst.lost_numbers(), ElementsAre(4, 5));
  const Sample flood(R"({"rate": "2Mbit/s"})", 100'000, 1ms, 972);
  EXPECT_NEAR(flood.lost(), 0.75, 0.001);
  EXPECT_NEAR(flood.delay_ms(flood.fates[99'996]), 120, 4) << "the default queue holds 100 ms";
}

TEST(Link, ATraceSharesItsOpportunitiesLosesUnusedOnesAndLoops) {
  Path path;
  path.usual = {.capacity = {.trace = std::make_shared<CapacityTrace>(parse_trace("3\n3\n10\n"))},
                .queue = 100'000,
                .delay = Delay::fixed(0ms)};
  path.trace_start = 0ms;
  const auto departures = [&](int count, Duration gap) {
    std::vector<std::int64_t> times;
    for (const Fate& fate : Sample(path, count, gap, 722).fates)
      times.push_back(fate.copies[0].arrives / 1ms);
    return times;
  };
  EXPECT_THAT(departures(9, 1ns), ElementsAre(0, 3, 3, 3, 3, 10, 10, 13, 13));
  EXPECT_THAT(departures(4, 4ms), ElementsAre(0, 10, 10, 13));
}

TEST(Link, ATimelineHoldsForAWhileAndRepeats) {
  EXPECT_THAT(
      Sample(R"({"timeline": [{"at": "2s", "for": "2s", "every": "5s", "loss": 1}]})", 11, 1s)
          .lost_numbers(),
      ElementsAre(3, 4, 8, 9));
  EXPECT_THAT(
      Sample(
          R"({"timeline": [{"at": "1s", "loss": 1}, {"at": "2s", "for": "1s", "up": {"loss": 0}}]})",
          4, 1s)
          .lost_numbers(),
      ElementsAre(2, 4));
}

TEST(Link, SpellsTakeTheirShareOfTimeWithDelayAndLossTogether) {
  const Sample sample(
      R"({"keep_order": false, "spells": {"mean_gap": "300ms", "mean_length": "100ms", "loss": 0.5, "delay": "90ms"}})",
      400'000, 10ms);
  EXPECT_NEAR(sample.lost(), 0.125, 0.006);
  EXPECT_NEAR(sample.slower_than(89), 0.25, 0.012);
}

TEST(Link, AScriptHitsExactlyItsDatagrams) {
  const Sample sample(
      R"({"script": [{"direction": "up", "datagram": 2, "count": 2, "do": "drop"}, {"direction": "down", "datagram": 1, "do": "drop"},
                                     {"datagram": 4, "do": "duplicate"}, {"datagram": 5, "do": "corrupt", "bit": 9}, {"datagram": 6, "do": "delay", "by": "7ms"}]})",
      7);
  EXPECT_THAT(sample.lost_numbers(), ElementsAre(2, 3));
  EXPECT_EQ(sample.fates[3].copy_count, 2);
  EXPECT_EQ(sample.fates[4].copies[0].flipped_bit, 9);
  EXPECT_EQ(sample.delay_ms(sample.fates[5]), 27);
  EXPECT_EQ(sample.delay_ms(sample.fates[6]), 20);
}

TEST(Egress, AStormNeedsFiveBusySecondsOfMostlyResends) {
  const auto storm_seconds = [](Duration length, Duration gap, std::size_t resent) {
    Egress egress({.bits_per_second = 8'000'000}, 20s);
    for (Time now = 2s; now < 2s + length; now += gap) {
      egress.pass(now, 1000);
      egress.note_resent(resent);
    }
    EXPECT_NEAR(egress.finish(), 1e-3 * static_cast<double>((length - 1ns) / gap + 1) / 20, 1e-9);
    return egress.storm_seconds();
  };
  EXPECT_EQ(storm_seconds(7s, 1ms, 500), 7);
  EXPECT_EQ(storm_seconds(4s, 1ms, 500), 0);
  EXPECT_EQ(storm_seconds(7s, 1ms, 499), 0);
  EXPECT_EQ(storm_seconds(7s, 1100us, 1000), 0);
}

}  // namespace
}  // namespace squall::sim
