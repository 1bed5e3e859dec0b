#pragma once

#include <cstdlib>

#include "squall/core/endian.hpp"

namespace squall::properties {

/// Cuts a fuzzer's input into steps: one byte of choices, one of length, and so many bytes.
template <class Visit>
void for_each_step(Bytes input, Visit visit) {
  for (ByteReader reader(input); reader.rest().size() >= 2;) {
    const auto choices = reader.first<std::uint8_t>();
    const std::size_t length = reader.first<std::uint8_t>();
    // A copy of its own, so that the sanitizer sees any read past its end.
    const Bytes bytes = reader.first_bytes(std::min(length, reader.rest().size()));
    visit(choices, Buffer(bytes.begin(), bytes.end()));
  }
}

inline void insist(bool holds) {
  if (!holds) std::abort();
}

}  // namespace squall::properties
