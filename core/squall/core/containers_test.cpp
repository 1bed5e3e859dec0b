#include <gmock/gmock.h>

#include <random>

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

TEST(TimerQueue, AgreesWithAListAtEverySize) {
  std::minstd_rand random(1);  // NOLINT(cert-*): the same on every run.
  TimerQueue timers;
  std::vector<Time> listed;
  std::vector<std::uint32_t> due;
  for (std::uint32_t step = 0; step < 3000; ++step) {
    const auto id = static_cast<std::uint32_t>(random() % (1 + step / 40));
    listed.resize(std::max<std::size_t>(listed.size(), id + 1), never);
    listed[id] = random() % 4 == 0 ? never : Time(random() % 50);
    timers.set(id, listed[id]);
    ASSERT_EQ(timers.earliest(), std::ranges::min(listed));
    for (const Time now : {timers.earliest(), Time(random() % 50), never}) {
      std::vector<std::uint32_t> expected;
      for (std::uint32_t each = 0; each < listed.size(); ++each) {
        if (listed[each] <= now) expected.push_back(each);
      }
      timers.collect_due(now, due);
      ASSERT_EQ(due, expected) << step;
    }
  }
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
