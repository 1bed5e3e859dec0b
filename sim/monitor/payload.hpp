#pragma once

#include "squall/core/endian.hpp"
#include "squall/sim/random/random.hpp"

namespace squall::sim {

/// A message's bytes, derived from its identity so that they can be checked without being stored.
/// The first four hold the low half of `tag` and the fifth `flow`, as far as the size allows.
class Payload {
 public:
  Payload(std::uint64_t key, std::uint64_t tag, std::uint8_t flow, std::size_t size)
      : start_(scramble(key + (tag << 24U) + size)),
        step_(std::rotl(start_, 29) | 1U),
        first_(start_ << 40U | std::uint64_t{flow} << 32U | static_cast<std::uint32_t>(tag ^ key)) {
  }

  /// The bytes live in `scratch`.
  Bytes write(std::size_t size, Buffer& scratch) const {
    if (scratch.size() < size + 8) scratch.resize(size + 8);
    std::uint8_t* const at = scratch.data();
    store_le(at, first_);
    std::uint64_t later = start_;
    for (std::size_t i = 8; i < size; i += 8) store_le(at + i, later += step_);
    return {at, size};
  }
  /// Whether these are its bytes from `offset` on.
  [[nodiscard]] bool matches(std::size_t offset, Bytes bytes) const {
    std::uint64_t difference = 0;
    std::size_t i = 0;
    for (; i < bytes.size() && (offset + i) % 8 != 0; ++i)
      difference |= bytes[i] ^ (word(offset / 8) >> (8 * ((offset + i) % 8)) & 0xFFU);
    std::uint64_t expected = word((offset + i) / 8);
    for (std::uint64_t later = start_ + (offset + i) / 8 * step_; i + 8 <= bytes.size(); i += 8) {
      difference |= load_le<std::uint64_t>(&bytes[i]) ^ expected;
      expected = later += step_;
    }
    for (; i < bytes.size(); ++i, expected >>= 8U) difference |= bytes[i] ^ (expected & 0xFFU);
    return difference == 0;
  }

 private:
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    return index == 0 ? first_ : start_ + index * step_;
  }

  std::uint64_t start_;
  std::uint64_t step_;
  std::uint64_t first_;
};

}  // namespace squall::sim
