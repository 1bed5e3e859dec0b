#include <gmock/gmock.h>

#include "squall/core/filter.hpp"
#include "squall/core/ring.hpp"
#include "squall/core/timer_queue.hpp"

namespace squall {
namespace {

using testing::ElementsAre;

TEST(Ring, KeepsItsOrderWhenItGrowsWhileWrapped) {
  Ring<int> ring;
  for (int i = 0; i < 3; ++i) ring.push_back(i);
  ring.pop_front();
  for (int i = 3; i < 9; ++i) ring.push_back(i);
  ASSERT_EQ(ring.size(), 8);
  for (std::size_t i = 0; i < ring.size(); ++i) EXPECT_EQ(ring[i], i + 1);
  EXPECT_EQ(ring.partition_point([](int value) { return value < 6; }), 5);
}

TEST(TimerQueue, MovesAndCancelsTimers) {
  TimerQueue timers;
  for (std::uint32_t id = 0; id < 5; ++id) timers.set(id, 50ms - id * 10ms);
  timers.set(4, never);
  timers.set(0, 15ms);
  EXPECT_EQ(timers.earliest(), 15ms);
  std::vector<std::uint32_t> due;
  timers.collect_due(30ms, due);
  EXPECT_THAT(due, ElementsAre(0, 2, 3));
}

TEST(Crc32cFilter, GivesTheStandardCheckValueAndDiscardsDamage) {
  Crc32cFilter filter;
  Outbox out;
  const Buffer digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  filter.wrap(digits, out);
  Buffer wrapped(out.unposted().begin(), out.unposted().end());
  EXPECT_THAT(Bytes(wrapped).last(4), ElementsAre(0x83, 0x92, 0x06, 0xE3));
  EXPECT_THAT(filter.unwrap(wrapped), testing::Optional(testing::ElementsAreArray(digits)));
  wrapped[3] ^= 1U;
  EXPECT_FALSE(filter.unwrap(wrapped));
  EXPECT_FALSE(filter.unwrap(Bytes(wrapped).first(3)));
}

}  // namespace
}  // namespace squall
