// All that the core takes from a compiler beyond standard C++20. Each has a standard branch with
// the same result, which other compilers take, as do these with SQUALL_STANDARD_ONLY.
#pragma once

#include <cstdint>

#if defined(__GNUC__) && !defined(SQUALL_STANDARD_ONLY)
#define SQUALL_USES_GNU 1
#define SQUALL_ALWAYS_INLINE [[gnu::always_inline]]
#define SQUALL_NEVER_INLINE [[gnu::noinline]]
#else
#define SQUALL_USES_GNU 0
#define SQUALL_ALWAYS_INLINE
#define SQUALL_NEVER_INLINE
#endif

namespace squall {

/// Asks for the cache line at `at`, which may point anywhere.
SQUALL_ALWAYS_INLINE inline void prefetch_line([[maybe_unused]] const void* at) {
#if SQUALL_USES_GNU
  __builtin_prefetch(at, 1);
#endif
}

constexpr std::uint64_t reverse_bytes(std::uint64_t value) {
#if SQUALL_USES_GNU
  return __builtin_bswap64(value);
#else
  value = (value & 0x00FF'00FF'00FF'00FFU) << 8U | (value >> 8U & 0x00FF'00FF'00FF'00FFU);
  value = (value & 0x0000'FFFF'0000'FFFFU) << 16U | (value >> 16U & 0x0000'FFFF'0000'FFFFU);
  return value << 32U | value >> 32U;
#endif
}

/// A sum of 64-bit words that counts its carries.
class CarryingSum {
 public:
#if SQUALL_USES_GNU && defined(__SIZEOF_INT128__)
  void add(std::uint64_t word) { sum_ += word; }
  [[nodiscard]] std::uint64_t low() const { return static_cast<std::uint64_t>(sum_); }
  [[nodiscard]] std::uint64_t carries() const { return static_cast<std::uint64_t>(sum_ >> 64U); }

 private:
  __uint128_t sum_ = 0;
#else
  void add(std::uint64_t word) {
    low_ += word;
    carries_ += low_ < word ? 1 : 0;
  }
  [[nodiscard]] std::uint64_t low() const { return low_; }
  [[nodiscard]] std::uint64_t carries() const { return carries_; }

 private:
  std::uint64_t low_ = 0;
  std::uint64_t carries_ = 0;
#endif
};

}  // namespace squall
