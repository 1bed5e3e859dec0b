#pragma once

#include "squall/reports/metric.hpp"
#include "squall/sim/study/study.hpp"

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
  std::string flaws{};         ///< What disqualifies it, at the first point where anything does.
  double flawed_share = 0;     ///< How much went wrong in those ways, summed as fractions.
  // With a `rank_by`: the worst over the sweep points of that figure, and of what it may hide.
  std::optional<double> figure{};
  std::optional<double> hidden{};
  std::optional<double> goal_figure{};  ///< The worst of `Aim::goal_metric`, where it is expected.
  reports::Series series{};             ///< With no goal: `figure`, run by run.

  [[nodiscard]] bool meets_goal() const { return shortfall == 0 && flaws.empty(); }
  [[nodiscard]] std::string label() const;
};

/// The candidate as settings on the user's own file, for a replay.
Invocation::Variant variant_of(const Study& study, const Candidate& candidate);
/// The study of the candidate alone. Throws `BadInput`.
Study study_of(const Study& study, Overrides overrides, const Candidate& candidate,
               bool fresh_seeds);
/// Its cells alone, which take less time to read.
std::vector<CellPlan> cells_of(const Study& study, Overrides overrides, const Candidate& candidate);

}  // namespace squall::sim
