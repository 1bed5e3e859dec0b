#include "squall/core/tcp/hystart.hpp"

#include <gtest/gtest.h>

namespace squall::tcp {
namespace {

/// Which of a round's 30 ACKs ends slow start on a path of 40 ms, or 0.
int ack_that_ends_slow_start(Duration gap, Duration rtt, std::uint32_t window = 30) {
  HyStart hystart;
  for (int ack = 1; ack <= 30; ++ack) {
    if (hystart.finds_path_full({ack * gap, rtt, 40ms, ack, 30 + ack}, window)) return ack;
  }
  return 0;
}

TEST(HyStart, StopsAtALongTrainOrAStandingQueueButNotInASmallWindow) {
  EXPECT_EQ(ack_that_ends_slow_start(100us, 44ms), 0);
  EXPECT_EQ(ack_that_ends_slow_start(1ms, 40ms), 22);
  EXPECT_EQ(ack_that_ends_slow_start(3ms, 40ms), 0);
  EXPECT_EQ(ack_that_ends_slow_start(3ms, 46ms), 9);
  EXPECT_EQ(ack_that_ends_slow_start(1ms, 46ms, 15), 0);
}

}  // namespace
}  // namespace squall::tcp
