// Explains a figure by experiment. Causes are found by taking one thing away at a time, and
// remedies by changing the transport or the game. Nothing is said here that was not run.
#pragma once

#include "squall/reports/render/brief.hpp"
#include "squall/reports/result/metric.hpp"
#include "squall/sim/experiments/batch/run.hpp"

namespace squall::sim {

struct Cause {
  std::string key;
  std::string name;        ///< Such as "lost packets".
  std::string taken_away;  ///< How the experiment differed, in words.
  std::optional<double> without{};
  bool is_rough = false;  ///< It gained too little in the search to be run in full.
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
  std::string name{};         ///< Such as "not resending old state".
  bool changes_game = false;  ///< It takes more than a setting of the transport.
};

struct Prescription {
  std::size_t tried = 0;
  std::vector<Remedy> remedies{};  ///< The best for its cost, and then the others by their gain.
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
  /// If this follows up the explanation of a share that is full, or out of reach: what was said of
  /// that.
  std::string follows{};
  std::string shortened{};  ///< What to say of that, if the cell was.
  /// Short of `finished`, it was interrupted.
  enum class Stage : std::uint8_t { figure, causes, finished } stage = Stage::figure;
  std::optional<Remedy> likeliest{};  ///< Then perhaps a change, with no figures.
};

struct ExplainedStudy {
  reports::Result result;  ///< Of the cells as they are written.
  /// One for each cell, and then one of its latency if its share says nothing.
  std::vector<Explanation> explanations{};
  bool was_interrupted = false;
};

/// If interrupted, gives what is known. Throws `BadInput` if it is too much work.
ExplainedStudy explain(const Study& written, const Overrides& overrides, const Batch& batch);

/// The figure, its main cause and the best remedy, in plain words.
std::string headline_of(const Explanation& explanation);
/// These two need at least one explanation.
reports::Brief brief_of(const ExplainedStudy& explained);
/// The one that matters most.
const Explanation& leading(const std::vector<Explanation>& explanations);
reports::Section to_section(const Explanation& explanation);
std::string to_json(const ExplainedStudy& explained);

}  // namespace squall::sim
