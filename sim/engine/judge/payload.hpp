#pragma once

#include "squall/core/endian.hpp"
#include "squall/sim/base/random.hpp"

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
    if (scratch.size() < size + sizeof(Pair)) scratch.resize(size + sizeof(Pair));
    std::uint8_t* const at = scratch.data();
    store_le(at, first_);
    Pair words{word(1), word(2)};
    for (std::size_t i = 8; i < size; i += sizeof words, words += 2 * step_)
      std::memcpy(at + i, &words, sizeof words);
    return {at, size};
  }
  /// Whether these are its bytes from `offset` on.
  [[nodiscard]] bool matches(std::size_t offset, Bytes bytes) const {
    std::uint64_t difference = 0;
    std::size_t i = 0;
    for (; i < bytes.size() && (offset + i) % 8 != 0; ++i)
      difference |= bytes[i] ^ (word(offset / 8) >> (8 * ((offset + i) % 8)) & 0xFFU);
    if (offset + i == 0 && bytes.size() >= 8) {
      difference |= load_le<std::uint64_t>(bytes.data()) ^ first_;
      i = 8;
    }
    const std::uint64_t next = start_ + (offset + i) / 8 * step_;
    Pair differences{};
    for (Pair words{next, next + step_}; i + sizeof words <= bytes.size();
         i += sizeof words, words += 2 * step_) {
      Pair found{};
      std::memcpy(&found, &bytes[i], sizeof found);
      differences |= found ^ words;
    }
    difference |= differences[0] | differences[1];
    if (i + 8 <= bytes.size()) {
      difference |= load_le<std::uint64_t>(&bytes[i]) ^ word((offset + i) / 8);
      i += 8;
    }
    if (i < bytes.size()) {
      const std::size_t rest = bytes.size() - i;
      difference |= (last_bytes(bytes, rest) ^ word((offset + i) / 8)) << (64 - 8 * rest);
    }
    return difference == 0;
  }

 private:
  using Pair [[gnu::vector_size(16)]] = std::uint64_t;

  /// From one to seven of them, as the low bytes of a word.
  static std::uint64_t last_bytes(Bytes bytes, std::size_t count) {
    if (bytes.size() >= 8)
      return load_le<std::uint64_t>(&bytes[bytes.size() - 8]) >> (64 - 8 * count);
    std::uint64_t last = 0;
    std::memcpy(&last, &bytes[bytes.size() - count], count);
    return last;
  }
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    return index == 0 ? first_ : start_ + index * step_;
  }

  std::uint64_t start_;
  std::uint64_t step_;
  std::uint64_t first_;
};

}  // namespace squall::sim
