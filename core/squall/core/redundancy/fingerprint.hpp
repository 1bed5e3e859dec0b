#pragma once

#include "squall/core/crc32c.hpp"

namespace squall::redundancy {

/// Tells datagrams apart, and is never 0. A bare CRC would not do: it is linear, as parity is, so a
/// datagram rebuilt from the wrong shards could pass it.
inline std::uint32_t fingerprint_of(Bytes datagram, std::uint16_t number) {
  const std::uint64_t spread =
      (std::uint64_t{crc32c(datagram)} << 16U | number) * 0x9E37'79B9'7F4A'7C15;
  return static_cast<std::uint32_t>(spread >> 32U) | 1U;
}

}  // namespace squall::redundancy
