#include "squall/sim/base/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace squall::sim {
namespace {

TEST(Parallel, AnEndlessCountDoesNotStartAgainWhenOneThreadStopsIt) {
  constexpr unsigned jobs = 4;
  std::atomic<unsigned> started = 0;
  for_each_index(UINT64_MAX, jobs, [&](std::uint64_t index) {
    ++started;
    while (started < jobs) std::this_thread::yield();
    if (index == 0) return false;
    // The others come back for more once the first has stopped.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return true;
  });
  EXPECT_EQ(started, jobs);
}

}  // namespace
}  // namespace squall::sim
