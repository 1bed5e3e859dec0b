#include "squall/core/internet_checksum.hpp"

#include <gtest/gtest.h>

namespace squall {
namespace {

std::uint16_t checksum_of(const Buffer& bytes) { return InternetChecksum().add(bytes).value(); }

TEST(InternetChecksum, IsTheComplementOfTheSumInRfc1071sExample) {
  const Buffer example{0x00, 0x01, 0xF2, 0x03, 0xF4, 0xF5, 0xF6, 0xF7};
  EXPECT_EQ(checksum_of(example), 0xFFFF - 0xDDF2);
  EXPECT_EQ(InternetChecksum().add(Bytes(example).first(2)).add(Bytes(example).subspan(2)).value(),
            0xFFFF - 0xDDF2);
}

TEST(InternetChecksum, IsZeroOverBytesThatHoldTheirOwn) {
  EXPECT_EQ(checksum_of({0x00, 0x01, 0xF2, 0x03, 0xF4, 0xF5, 0xF6, 0xF7, 0x22, 0x0D}), 0);
}

TEST(InternetChecksum, PadsAnOddByteWithZero) {
  EXPECT_EQ(checksum_of({0x00, 0x01, 0xF2}), 0xFFFF - 0xF201);
}

TEST(InternetChecksum, LosesNoCarryAtAnyLength) {
  for (std::size_t words = 1; words < 40; ++words) {
    Buffer bytes(2 * words, 0xFF);
    bytes.insert(bytes.end(), {0x12, 0x34});
    EXPECT_EQ(checksum_of(bytes), 0xFFFF - 0x1234) << words;
  }
}

TEST(InternetChecksum, APseudoHeaderCountsAsItsTwelveBytes) {
  const Route route{{0xC0A8FF01, 1}, {0xFE000A02, 2}};
  EXPECT_EQ(InternetChecksum::of_pseudo_header(route, 17, 0x05DC).value(),
            checksum_of({0xC0, 0xA8, 0xFF, 0x01, 0xFE, 0x00, 0x0A, 0x02, 0, 17, 0x05, 0xDC}));
}

}  // namespace
}  // namespace squall
