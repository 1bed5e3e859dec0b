#include "squall/sim/engine/judge/settling.hpp"

#include <gtest/gtest.h>

namespace squall::sim {
namespace {

/// When the run ends, if nothing is owed and a new datagram of that size is sent every second.
Time end_of_run(std::size_t size, std::size_t missing_bytes) {
  const Promises promises{.mtu = 1200, .keepalive = true};
  Settling settling(0s, 0s, {promises, promises}, 10ms, 1);
  settling.expect(100'000 + missing_bytes);
  settling.progress(0s);
  settling.delivered(100'000);
  Time now = 1s;
  for (; !settling.is_over_before(now, false); now += 1s)
    settling.sent(now, {0, up, size, 50ms, false, false}, false);
  return now;
}

TEST(Settling, PingsDoNotProlongARun) {
  EXPECT_EQ(end_of_run(90, 0), 6s);
  EXPECT_EQ(end_of_run(1200, 0), 6s);
  EXPECT_EQ(end_of_run(90, 50'000), 6s);
}

TEST(Settling, ThePiecesOfAnUnpromisedMessageDo) { EXPECT_GT(end_of_run(1200, 50'000), 50s); }

}  // namespace
}  // namespace squall::sim
