// Explains a figure by experiment. Causes are found by taking one thing away at a time, and
// remedies by changing the transport. Nothing is said here that was not run.
#pragma once

#include "squall/reports/result/metric.hpp"
#include "squall/sim/experiments/batch/run.hpp"

namespace squall::sim {

struct Cause {
  std::string key;
  std::string taken_away;  ///< How the experiment differed, in words.
  std::optional<double> without{};
};

struct Diagnosis {
  std::optional<double> floor{};
  std::optional<double> on_perfect_link{};
  bool is_slow_on_perfect_link = false;
  std::vector<Cause> causes{};   ///< Best first.
  std::vector<Cause> unclear{};  ///< Those that seem to gain much, but within the runs' noise.
  std::vector<Cause> cleared{};  ///< Those whose absence gains nothing that is clear.
};

struct Remedy {
  std::vector<std::string> settings;  ///< Arguments for `--set`.
  std::optional<double> value{};
  double kbit_per_second = 0;
  std::optional<double> fresh_before{};
  std::optional<double> fresh_value{};
  std::string side_effect{};
};

struct Prescription {
  std::size_t tried = 0;
  std::vector<Remedy> remedies{};  ///< Best first.
  /// For a cell that is disqualified: the least change with which it is not, better or worse.
  std::optional<Remedy> repair{};
};

struct Explanation {
  reports::Cell cell;
  reports::Metric metric;
  std::optional<double> value{};
  Diagnosis diagnosis{};
  Prescription prescription{};
  std::optional<double> hidden{};  ///< The value of the metric's blind spot.
  /// If this follows up the explanation of a share whose deadline is out of reach: that share.
  std::string missed_share{};
};

/// One for each cell, and then one of its latency if no transport could meet the deadline.
/// Throws `BadInput` if that is too much work, and `Interrupted`.
std::vector<Explanation> explain(const Study& study, const Overrides& overrides,
                                 const Batch& batch);

reports::Section to_section(const Explanation& explanation);
std::string to_json(const std::vector<Explanation>& explanations);

}  // namespace squall::sim
