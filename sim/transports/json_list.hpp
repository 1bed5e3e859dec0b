#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <string>
#include <vector>

namespace squall::sim {

/// Joins items that are already JSON, for a `WireFormat::describe`.
inline std::string as_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

}  // namespace squall::sim
