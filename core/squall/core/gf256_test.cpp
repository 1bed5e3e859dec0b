#include "squall/core/gf256.hpp"

#include <gtest/gtest.h>

#include "squall/core/crc32c.hpp"
#include "squall/core/reflected_crc.hpp"

namespace squall {
namespace {

/// By shifts, as the field is defined.
std::uint8_t long_product(unsigned a, unsigned b) {
  unsigned product = 0;
  for (; b != 0; b >>= 1U, a = a < 0x80 ? a << 1U : (a << 1U) ^ 0x11DU) product ^= b % 2 * a;
  return static_cast<std::uint8_t>(product);
}

TEST(Gf256, EveryProductIsRightWithOrWithoutIsaL) {
  Buffer all(256);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<std::uint8_t>(i);
  for (const std::uint8_t a : all) {
    Buffer sum(all.size(), 7);
    gf256::Factor(a).add_product(all, sum);
    for (const std::uint8_t b : all) {
      ASSERT_EQ(gf256::multiply(a, b), long_product(a, b));
      ASSERT_EQ(sum[b], long_product(a, b) ^ 7U);
    }
    ASSERT_TRUE(a == 0 || long_product(a, gf256::inverse(a)) == 1);
  }
}

TEST(Gf256, InvertsAMatrixWhoseFirstCornerIsZero) {
  Buffer square{0, 2, 3, 0};
  Buffer inverted(4);
  gf256::invert(square, inverted, 2);
  EXPECT_EQ(inverted, (Buffer{0, gf256::inverse(3), gf256::inverse(2), 0}));
}

TEST(ReflectedCrc, GivesThePublishedCheckValues) {
  const Buffer digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  EXPECT_EQ(crc32c(digits), 0xE306'9283);
  EXPECT_EQ((reflected_crc<std::uint32_t, 0x82F6'3B78>(digits)), 0xE306'9283);
  EXPECT_EQ((reflected_crc<std::uint64_t, 0xC96C'5795'D787'0F42>(digits)), 0x995D'C9BB'DF19'39FA);
}

}  // namespace
}  // namespace squall
