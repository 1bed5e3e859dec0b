#pragma once

#include "squall/reports/result/metric.hpp"

namespace squall::reports {

/// One way in which a cell differs from its baseline.
struct Change {
  enum class Kind : std::uint8_t {
    worse,
    better,
    no_gain,    ///< Would be better, but the cell is disqualified.
    outranked,  ///< Would be worse, but the baseline was disqualified and the cell is not.
    missing,    ///< Only the baseline has it, so it went unchecked.
    added,
    uncertain,  ///< A flaw that has grown, but perhaps by luck.
  };
  std::string figure;
  std::string before;
  std::string now;
  Kind kind;
};

struct CellChanges {
  std::vector<Change> changes;
  bool noise_is_known = true;
};

/// `ranked` is the figure that both results are ranked by, if there is one.
CellChanges compare_cells(const Cell& now, const std::vector<Deadline>& deadlines,
                          const Cell& before, const std::vector<Deadline>& old_deadlines,
                          const std::optional<Metric>& ranked = {});

}  // namespace squall::reports
