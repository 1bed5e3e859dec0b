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

  /// The bytes from `offset` on. They live in `scratch`.
  Bytes write(std::size_t offset, std::size_t count, Buffer& scratch) const {
    const std::size_t skipped = offset / 8;
    const std::size_t words = (offset + count + 7) / 8 - skipped;
    if (scratch.size() < 8 * words + 8) scratch.resize(8 * words + 8);
    std::uint8_t* const at = scratch.data();
    std::uint64_t word = start_ + skipped * step_;
    for (std::size_t i = 0; i < words; ++i, word += step_) store_le(at + 8 * i, word);
    if (skipped == 0) store_le(at, first_);
    return {at + offset % 8, count};
  }
  bool matches(std::size_t offset, Bytes bytes, Buffer& scratch) const {
    return std::memcmp(write(offset, bytes.size(), scratch).data(), bytes.data(), bytes.size()) ==
           0;
  }

 private:
  std::uint64_t start_;
  std::uint64_t step_;
  std::uint64_t first_;
};

}  // namespace squall::sim
