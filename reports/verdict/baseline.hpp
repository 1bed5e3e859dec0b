#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// What changed beyond noise between two results. It has failed if anything is worse, or if the
/// baseline has something that the result cannot be held to.
struct Changes : Ruling {
  std::size_t regressions = 0;
};

/// Cells are matched by transport and sweep point. Throws `BadInput` if none match.
Changes compare_with_baseline(const Result& result, const Result& baseline);

}  // namespace squall::reports
