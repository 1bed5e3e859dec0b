#include "squall/sim/base/scheduler/event_queue.hpp"

#include <gtest/gtest.h>

#include <set>

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

/// Swells to thousands of events and empties, twice, beside a set that is sorted the plain way.
void check_order_with(Duration longest_wait, Duration grain) {
  Random random(1);
  EventQueue queue;
  std::set<std::pair<Time, std::uint32_t>> model;
  Time now = -1s;
  std::size_t foreseen = 0;
  for (std::uint32_t step = 0; step < 40'000 || !model.empty(); ++step) {
    const bool swells = step % 20'000 < 8000 && step < 40'000;
    if (model.empty() || (step < 40'000 && random.chance(swells ? 0.8 : 0.2))) {
      const Duration reach = random.chance(0.02) ? 5s : longest_wait;
      const Time due = now + random.between(0, reach / grain) * grain;
      queue.push(due, step);
      model.emplace(due, step);
      continue;
    }
    foreseen += queue.ahead(2) ? 1 : 0;
    now = model.begin()->first;
    ASSERT_EQ(queue.earliest(), now);
    ASSERT_EQ(queue.pop(), model.extract(model.begin()).value().second);
  }
  EXPECT_EQ(queue.earliest(), never);
  EXPECT_GT(foreseen, 1000);
}

TEST(EventQueue, KeepsOrderWhenItsPagesAreCrowded) { check_order_with(5ms, 1ns); }
TEST(EventQueue, KeepsOrderWhenItsPagesAreSparse) { check_order_with(300ms, 1ns); }
TEST(EventQueue, KeepsTheOrderOfTies) { check_order_with(50ms, 1ms); }

}  // namespace
}  // namespace squall::sim
