// The state of thousands of connections does not fit in the processor's cache. These ask for some
// of it ahead of its use, so that the wait overlaps other work. They change nothing.
#pragma once

#include <algorithm>
#include <cstddef>

#include "squall/core/portability.hpp"

namespace squall {

inline constexpr std::size_t cache_line = 64;

/// `at` may point anywhere. Unless these are inlined at once, GCC drops them as doing nothing.
SQUALL_ALWAYS_INLINE inline void prefetch_bytes(const void* at, std::size_t size) {
  const auto* const bytes = static_cast<const char*>(at);
  for (std::size_t offset = 0; offset + 1 < size; offset += cache_line)
    prefetch_line(bytes + offset);
  prefetch_line(bytes + size - 1);
}

/// From the one that holds `at`.
template <std::size_t Count>
SQUALL_ALWAYS_INLINE inline void prefetch_lines(const void* at) {
  prefetch_bytes(at, (Count - 1) * cache_line + 1);
}

template <class T>
SQUALL_ALWAYS_INLINE inline void prefetch_object(const T& object) {
  prefetch_bytes(&object, sizeof object - std::min(alignof(T), cache_line) + 1);
}

}  // namespace squall
