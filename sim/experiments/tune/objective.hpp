#pragma once

#include "squall/sim/experiments/tune/candidate.hpp"

namespace squall::sim {

/// What a tuning is after: how candidates are scored, and which of them is best.
struct Objective {
  explicit Objective(const Study& study);

  /// From its cells, once they are analysed. To find harm, give the same runs of it as written.
  void score(Candidate& candidate, std::span<const reports::Cell> cells,
             std::span<const reports::Cell> written = {}) const;
  /// How far it is from what is wanted, in the units of `figures_in`.
  [[nodiscard]] double gap(const Candidate& candidate) const {
    return has_goal || !metric ? candidate.shortfall : -metric->merit(candidate.figure);
  }
  /// The values that decide `gap`. Those of a goal count as fractions of their size.
  [[nodiscard]] std::vector<double> figures_in(const reports::Cell& cell) const;

  /// With no goal, marks those that are as good as the best of them as meeting it.
  void judge_together(std::vector<Candidate>& candidates) const;
  /// Of candidates that have been judged together, the least is the winner, or else the nearest.
  static auto rank(const Candidate& each) {
    // Those that meet no deadline miss a goal by just as much, however late they are.
    return std::tuple(each.is_untested, each.flawed_share, !each.harm.empty(), each.shortfall,
                      each.shortfall > 0 ? each.p99_ms : 0, each.kbit_per_second);
  }
  /// By bandwidth: the winner, and each that is better than all cheaper ones. All are sound.
  [[nodiscard]] std::vector<Candidate> front_of(std::vector<Candidate> candidates,
                                                bool by_goal) const;

  bool has_goal;  ///< If not, the winner is the best by `metric`.
  std::optional<reports::Metric> metric;
  std::optional<reports::Metric> goal_metric;  ///< The first expectation's, with no `metric`.
  std::vector<reports::Deadline> deadlines;
};

}  // namespace squall::sim
