#include "squall/core/tcp/reorder_window.hpp"

#include <gtest/gtest.h>

namespace squall::tcp {
namespace {

struct Rack : testing::Test {
  /// A DSACK comes, with an ACK for what was sent 40 ms before.
  void resend_needlessly(Time now) {
    window.count_resend();
    window.take_duplicate(true);
    window.adapt(now, now - 40ms);
  }
  [[nodiscard]] Duration width() const { return window.width(40ms, 45ms); }
  ReorderWindow window;
};

TEST_F(Rack, WidensOnceARoundUpToTheRoundTrip) {
  EXPECT_EQ(width(), 10ms);
  resend_needlessly(1s);
  resend_needlessly(1010ms);
  EXPECT_EQ(width(), 20ms);
  for (Time now = 2s; now < 9s; now += 1s) resend_needlessly(now);
  EXPECT_EQ(width(), 45ms);
}

TEST_F(Rack, NarrowsAfterSixteenRecoveriesThatWereNeeded) {
  resend_needlessly(1s);
  for (int recovery = 1; recovery <= 16; ++recovery) {
    EXPECT_EQ(width(), 20ms);
    window.count_recovery();
    window.adapt(2s, 2s - 40ms);
  }
  EXPECT_EQ(width(), 10ms);
}

TEST_F(Rack, IgnoresCopiesThatTheNetworkMade) {
  window.take_duplicate(true);
  window.adapt(1s, 900ms);
  EXPECT_EQ(width(), 10ms);
}

}  // namespace
}  // namespace squall::tcp
