#pragma once

#include "squall/reports/result.hpp"
#include "squall/reports/table.hpp"

namespace squall::reports {

/// What changed beyond noise between two results.
struct Changes {
  Table table;
  std::size_t regressions = 0;
  std::string summary{};
};

/// Cells are matched by transport and sweep point. Throws `BadInput` if none match.
Changes compare_with_baseline(const Result& result, const Result& baseline);

}  // namespace squall::reports
