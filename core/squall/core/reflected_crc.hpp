#pragma once

#include <array>
#include <concepts>

#include "squall/core/basics.hpp"

namespace squall {

/// A CRC that takes each byte's lowest bit first, and inverts before and after.
template <std::unsigned_integral T, T Polynomial>
T reflected_crc(Bytes bytes) {
  static constexpr std::array<T, 256> of_byte = [] {
    std::array<T, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
      auto rest = static_cast<T>(byte);
      for (int bit = 0; bit < 8; ++bit) rest = rest >> 1U ^ ((rest & 1U) != 0 ? Polynomial : 0);
      table[byte] = rest;
    }
    return table;
  }();
  T crc = ~T{0};
  for (const std::uint8_t byte : bytes)
    crc = crc >> 8U ^ of_byte[static_cast<std::uint8_t>(crc ^ byte)];
  return ~crc;
}

}  // namespace squall
