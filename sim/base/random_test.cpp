#include "squall/sim/base/random.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace squall::sim {
namespace {

TEST(Random, IsSplitMix64) {
  Random random(1234567);
  EXPECT_EQ(random.bits(), 6457827717110365317U);
  EXPECT_EQ(random.bits(), 3203168211198807973U);
}

TEST(Random, LogAndExpAgreeWithLibm) {
  for (int step = -300; step <= 300; ++step) {
    const double x = step / 9.7;
    EXPECT_NEAR(portable_exp(x) / std::exp(x), 1, 1e-14);
    EXPECT_NEAR(portable_log(std::exp(x)), x, 1e-14);
  }
}

}  // namespace
}  // namespace squall::sim
