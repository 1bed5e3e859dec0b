#include "squall/core/erasure_code.hpp"

#include <gtest/gtest.h>

#include <bit>

namespace squall {
namespace {

/// Of unequal lengths, on both sides of the 32 bytes from which ISA-L takes its wide path.
std::vector<Buffer> uneven_shards(std::size_t count) {
  std::vector<Buffer> shards(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t at = 0; at < 1 + i * 37 % 150; ++at)
      shards[i].push_back(static_cast<std::uint8_t>(i * 101 + at * at + 1));
  }
  return shards;
}

std::vector<Buffer> parity_of(const ErasureCode& code, const std::vector<Buffer>& data) {
  std::vector<Buffer> parity(code.parity());
  for (std::size_t i = 0; i < data.size(); ++i) code.add(i, data[i], parity);
  return parity;
}

TEST(ErasureCode, AGroupSurvivesEveryLossOfNoMoreThanItsParity) {
  ErasureCode code(6, 3);
  for (const std::size_t count : {6U, 2U}) {
    const std::vector<Buffer> whole = uneven_shards(count);
    const std::vector<Buffer> whole_parity = parity_of(code, whole);
    for (unsigned lost = 0; lost < 1U << (count + 3); ++lost) {
      std::vector<Buffer> data = whole;
      std::vector<Buffer> parity = whole_parity;
      for (std::size_t i = 0; i < count + 3; ++i) {
        if ((lost >> i & 1U) != 0) (i < count ? data[i] : parity[i - count]).clear();
      }
      ASSERT_EQ(code.rebuild(data, parity), std::popcount(lost) <= 3) << lost;
      for (std::size_t i = 0; i < count && std::popcount(lost) <= 3; ++i) {
        data[i].resize(whole[i].size());
        ASSERT_EQ(data[i], whole[i]) << lost;
      }
    }
  }
}

TEST(ErasureCode, TheLargestGroupSurvivesTheLossOfAllItsData) {
  ErasureCode code(128, 128);
  const std::vector<Buffer> whole = uneven_shards(128);
  std::vector<Buffer> data(128);
  ASSERT_TRUE(code.rebuild(data, parity_of(code, whole)));
  for (std::size_t i = 0; i < data.size(); ++i) data[i].resize(whole[i].size());
  EXPECT_EQ(data, whole);
}

TEST(ErasureCode, ParityContinuesThePolynomial) {
  // 5 + x at 0, 1 and 2, where adding is XOR.
  EXPECT_EQ(parity_of(ErasureCode(3, 2), {{5}, {4}, {7}}), (std::vector<Buffer>{{6}, {1}}));
}

}  // namespace
}  // namespace squall
