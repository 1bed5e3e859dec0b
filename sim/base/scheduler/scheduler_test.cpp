#include "squall/sim/base/scheduler/scheduler.hpp"

#include <gmock/gmock.h>

namespace squall::sim {
namespace {

TEST(Scheduler, KeepsTheOrderOfOneInstantAcrossOwners) {
  Scheduler scheduler(0ns);
  for (std::uint32_t i = 0; i < 60; ++i) Scheduler::Port(scheduler, i % 7).schedule(i % 3 * 1ms, i);
  for (std::uint32_t i = 0; i < 60; ++i) {
    EXPECT_EQ(scheduler.next_time(), i / 20 * 1ms);
    const auto [owner, number] = scheduler.take_event();
    EXPECT_EQ(number, i % 20 * 3 + i / 20);
    EXPECT_EQ(owner, number % 7);
  }
  EXPECT_EQ(scheduler.next_time(), never);
}

TEST(Scheduler, AlarmsCanBeMovedAndRingAfterTheEventsOfTheirInstant) {
  Scheduler scheduler(0ns);
  for (const std::uint32_t id : {2U, 0U, 1U}) scheduler.set_alarm(id, 5ms);
  scheduler.set_alarm(1, 9ms);
  Scheduler::Port(scheduler, 0).schedule(5ms, 0);
  EXPECT_TRUE(scheduler.event_is_next());
  scheduler.take_event();
  EXPECT_FALSE(scheduler.event_is_next());
  const auto ringing = scheduler.ringing_alarms();
  EXPECT_THAT(std::vector(ringing.begin(), ringing.end()), testing::ElementsAre(0, 2));
  for (const std::uint32_t id : {0U, 2U}) scheduler.set_alarm(id, never);
  EXPECT_EQ(scheduler.next_time(), 9ms);
}

}  // namespace
}  // namespace squall::sim
