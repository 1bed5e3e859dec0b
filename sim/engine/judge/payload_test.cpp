#include "squall/sim/engine/judge/payload.hpp"

#include <gtest/gtest.h>

namespace squall::sim {
namespace {

TEST(Payload, EveryPieceMatchesUntilAnyOfItsBytesChanges) {
  constexpr std::size_t size = 59;
  const Payload payload(11, 22, 3, size);
  Buffer scratch;
  const Bytes whole = payload.write(size, scratch);
  for (std::size_t begin = 0; begin < size; ++begin) {
    for (std::size_t length = 0; begin + length <= size; ++length) {
      const Bytes original = whole.subspan(begin, length);
      Buffer piece(original.begin(), original.end());
      ASSERT_TRUE(payload.matches(begin, piece)) << begin << '+' << length;
      for (std::uint8_t& byte : piece) {
        byte ^= 0x80U;
        ASSERT_FALSE(payload.matches(begin, piece)) << begin << '+' << length;
        byte ^= 0x80U;
      }
    }
  }
}

}  // namespace
}  // namespace squall::sim
