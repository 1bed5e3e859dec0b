#pragma once

#include "squall/reports/result/metric.hpp"
#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim {

/// One transport with one choice of options, and how it did over the whole sweep.
struct Candidate {
  std::size_t transport = 0;
  std::string name;
  std::vector<reports::Setting> changes{};
  std::string json{};  ///< Its entry for `transports`.

  double kbit_per_second = 0;  ///< The mean over the sweep points.
  double p99_ms = 0;           ///< The worst of them.
  double shortfall = 0;        ///< How far its expectations were missed, summed as fractions.
  std::string flaws{};  ///< What disqualifies it or leaves it untested, at the first such point.
  double flawed_share = 0;  ///< How much went wrong in those ways, summed as fractions.
  bool is_untested = false;
  std::string harm{};  ///< What it costs another flow or group, at the first point where it does.
  // With a `rank_by`: the worst over the sweep points of that figure, and of what it may hide.
  std::optional<double> figure{};
  std::optional<double> hidden{};
  std::optional<double>
      goal_figure{};         ///< The worst of `Objective::goal_metric`, where it is expected.
  reports::Series series{};  ///< With no goal: `figure`, run by run.

  [[nodiscard]] bool is_sound() const { return flaws.empty() && harm.empty(); }
  [[nodiscard]] bool meets_goal() const { return shortfall == 0 && is_sound(); }
  [[nodiscard]] std::string label() const;
};

/// The transport with nothing changed.
Candidate as_written(const Study& study, std::size_t transport);
/// The candidate as settings on the user's own file, for a replay.
Invocation::Variant variant_of(const Study& study, const Candidate& candidate);
/// The study of the candidate alone. Throws `BadInput`.
Study study_of(const Study& study, Overrides overrides, const Candidate& candidate,
               bool fresh_seeds);
/// Its cells alone, which take less time to read.
std::vector<CellPlan> cells_of(const Study& study, Overrides overrides, const Candidate& candidate);

}  // namespace squall::sim
