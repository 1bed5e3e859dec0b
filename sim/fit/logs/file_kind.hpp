#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace squall::sim {

/// How much of a file `kind_of` looks at.
inline constexpr std::size_t telling_bytes = std::size_t{64} * 1024;

struct FileKind {
  enum Kind : std::uint8_t { capture, log, scenario, result, other } kind;
  /// Such as "a pcapng capture". It follows the words "looks like", or "is" if it is "empty".
  std::string looks_like;
};

FileKind kind_of(std::string_view first_bytes);

}  // namespace squall::sim
