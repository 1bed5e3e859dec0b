#include "squall/sim/base/stratified.hpp"

#include <gtest/gtest.h>

#include <set>

namespace squall::sim {
namespace {

TEST(Stratified, SixteenSeedsDrawFromSixteenStrata) {
  for (const std::uint64_t first : {1U, 17U, 4097U}) {
    std::set<int> strata;
    for (std::uint64_t seed = first; seed < first + 16; ++seed)
      strata.insert(static_cast<int>(16 * Stratified(seed).named("any").uniform()));
    EXPECT_EQ(strata.size(), 16);
  }
}

TEST(Stratified, NamesAreIndependent) {
  for (std::uint64_t other = 1; other <= 20; ++other) {
    int both_low = 0;
    for (std::uint64_t seed = 1; seed <= 4000; ++seed) {
      const Stratified draws(seed);
      both_low +=
          draws.numbered(0).uniform() < 0.5 && draws.numbered(other).uniform() < 0.5 ? 1 : 0;
    }
    EXPECT_NEAR(both_low, 1000, 90);
  }
}

TEST(Stratified, AShareHasItsSizeInEachRunAndIsEachClientsChance) {
  std::array<int, 100> runs_with{};
  for (std::uint64_t seed = 1; seed <= 256; ++seed) {
    int chosen = 0;
    for (std::uint32_t client = 0; client < runs_with.size(); ++client) {
      if (!is_in_share(client, 0.29, seed)) continue;
      ++chosen;
      ++runs_with.at(client);
    }
    EXPECT_EQ(chosen, 29);
  }
  for (const int runs : runs_with) EXPECT_NEAR(runs, 0.29 * 256, 2);
}

}  // namespace
}  // namespace squall::sim
