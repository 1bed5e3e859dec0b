#pragma once

#include "squall/reports/result/series.hpp"

namespace squall::reports {

struct Interval {
  double low = 0;
  double high = 0;
};

/// The 95% interval of the share of a part's messages that are `within` a deadline. It allows for
/// what the runs did not meet. Nothing with fewer than two runs.
std::optional<Interval> interval_of(const Part& part, const Within& within);

/// Likewise, of the share of its sessions that survived. An older result has none.
std::optional<Interval> survival_interval_of(const Part& part);

/// Such as "95.1% ±0.3", or "100.0% -6.7" and "98.0% +1.9 -7.2" where the two sides differ.
std::string share_with_interval(const Part& part, const Within& within);
std::string survival_with_interval(const Part& part);

/// A sentence, after a space, if a cell's runs are too few to meet something rare.
std::string tell_of_too_few_runs(const Result& result);

}  // namespace squall::reports
