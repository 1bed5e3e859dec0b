#include "squall/sim/engine/judge/liveness.hpp"

#include <gtest/gtest.h>

namespace squall::sim {
namespace {

/// A connection whose ends exchange a datagram every 100 ms.
struct Talk : testing::Test {
  void pass(Duration length) {
    for (const Time end = now + length; now < end; now += 100ms) {
      for (const Direction direction : {up, down})
        liveness.arrived(direction, ++number, now - 1ms, now);
    }
  }
  void black_out(Duration length) {
    for (const Time end = now + length; now < end; now += 100ms) liveness.withheld(now, now);
  }
  [[nodiscard]] bool may_time_out(Time oldest_missing = never) const {
    return liveness.why_not(Notice::Kind::timed_out, now, promises, oldest_missing).empty();
  }

  Promises promises{.keepalive = true, .timeout = 10s};
  Liveness liveness;
  Time now{};
  std::uint64_t number = 0;
};

TEST_F(Talk, ATimeoutNeedsAnOutageOfAboutItsLength) {
  pass(20s);
  EXPECT_FALSE(may_time_out());
  black_out(1s);
  EXPECT_FALSE(may_time_out());
  black_out(9s);
  EXPECT_TRUE(may_time_out());
  promises.timeout = never;
  EXPECT_FALSE(may_time_out());
}

TEST_F(Talk, ScatteredLossExcusesOnlyWhatItCouldHaveKeptBack) {
  for (int second = 0; second < 20; ++second) {
    pass(900ms);
    black_out(100ms);
  }
  EXPECT_FALSE(may_time_out(now - 1s));
  EXPECT_TRUE(may_time_out(now - 9s));
  promises.packet_timeout = true;
  EXPECT_TRUE(may_time_out());
}

TEST_F(Talk, ALinkThatHasLongWorkedAgainIsNoExcuseButALongBackOffIs) {
  pass(1s);
  black_out(100ms);
  pass(500ms);
  const Liveness backed_off = liveness;
  pass(9500ms);
  EXPECT_FALSE(may_time_out(1s));
  liveness = backed_off;
  EXPECT_TRUE(may_time_out(1s));
}

TEST_F(Talk, ADeadAddressIsTheLinksFaultOnlyUntilTheNewOneIsHeard) {
  pass(1s);
  liveness.client_moved(now);
  Liveness unheard = liveness;
  for (; now < 11s; now += 100ms) {
    unheard.misdirected(now);
    liveness.arrived(up, ++number, now, now);
    liveness.misdirected(now);
  }
  EXPECT_FALSE(may_time_out());
  liveness = unheard;
  EXPECT_TRUE(may_time_out());
}

TEST_F(Talk, OnlyATransportWithNoHeartbeatsMayEndWhenIdle) {
  pass(1s);
  now += 10s;
  EXPECT_FALSE(may_time_out());
  promises.keepalive = false;
  EXPECT_TRUE(may_time_out());
  EXPECT_FALSE(may_time_out(1s));
}

}  // namespace
}  // namespace squall::sim
