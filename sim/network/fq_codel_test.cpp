#include "squall/sim/network/fq_codel.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "squall/sim/network/network.hpp"

namespace squall::sim {
namespace {

/// A bottleneck that sends 1000 bytes a millisecond, with no delay behind it. Flow 0 is the game.
struct FairQueue {
  explicit FairQueue(std::size_t queue = unlimited_queue) {
    paths[up] = {.usual = {.capacity = {8'000'000}, .queue = queue, .delay = Delay::fixed(0ms)},
                 .competing = {Competitor()},
                 .discipline = Discipline::fq_codel};
    line = network.connect(paths, 0);
  }
  void send(std::uint32_t flow, std::size_t size, int count = 1) {
    for (const Buffer bytes(size - 28); count > 0; --count)
      flow == 0 ? network.send(*line, {}, bytes)
                : network.send_competing(*line, {}, flow, bytes, 28);
    note_drops();
  }
  void note_drops() {
    network.take_settled([&](const Datagram& datagram) {
      if (datagram.fate.drop == Drop::queue) game_drops.push_back(scheduler.now());
    });
  }
  void run_until(Time end) {
    while (scheduler.next_time() <= end) {
      scheduler.advance(scheduler.next_time());
      const auto [owner, number] = scheduler.take_event();
      if (owner == 1) {
        network.wake(number);
        note_drops();
        continue;
      }
      order.push_back(network.about_to_land(number).competitor);
      bytes_of[order.back()] += network.land(number).bytes.size() + 28;
    }
    scheduler.advance(end);
  }

  Scheduler scheduler{0ns};
  Network network{{scheduler, 0}, {scheduler, 1}, {}};
  BothWays<Path> paths;
  std::unique_ptr<Line> line;
  std::vector<std::uint32_t> order;
  std::map<std::uint32_t, std::size_t> bytes_of;
  std::vector<Time> game_drops;
};

TEST(FqCodel, AFlowThatWasIdleWaitsOnlyForThePacketOnTheWire) {
  FairQueue link;
  link.send(1, 1000, 5);
  link.run_until(2500us);
  link.send(0, 100);
  link.run_until(1s);
  EXPECT_THAT(link.order, testing::ElementsAre(1, 1, 1, 0, 1, 1));
  EXPECT_FALSE(link.line->is_busy());
}

TEST(FqCodel, BusyFlowsGetEqualBytesWhateverTheirPacketSize) {
  FairQueue link;
  link.send(0, 100, 2000);
  link.send(1, 1500, 200);
  link.run_until(90ms);
  EXPECT_NEAR(static_cast<double>(link.bytes_of[0]), 45'000, 2000);
  EXPECT_NEAR(static_cast<double>(link.bytes_of[1]), 45'000, 2000);
}

TEST(FqCodel, AStandingQueueIsDroppedFromAfterAnIntervalAndThenEverFaster) {
  FairQueue link;
  link.send(0, 1000, 2000);
  link.run_until(1s);
  double due_ms = 5 + 100;
  ASSERT_GT(link.game_drops.size(), 20);
  for (std::size_t i = 0; i < link.game_drops.size(); ++i) {
    EXPECT_NEAR(static_cast<double>(link.game_drops[i] / 1ms), due_ms, 1) << i;
    due_ms += 100 / std::sqrt(i + 1);
  }
}

TEST(FqCodel, ABurstThatClearsWithinAnIntervalLosesNothing) {
  FairQueue link;
  link.send(0, 1000, 100);
  link.run_until(1s);
  EXPECT_EQ(link.bytes_of[0], 100'000);
}

TEST(FqCodel, AFullQueueCostsTheFlowThatFilledIt) {
  FairQueue link(10'000);
  link.send(1, 1000, 50);
  link.send(0, 1000, 3);
  link.run_until(1s);
  EXPECT_EQ(link.bytes_of[0], 3000);
  EXPECT_EQ(link.bytes_of[1], 1000 + 7000);
}

}  // namespace
}  // namespace squall::sim
