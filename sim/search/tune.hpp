#pragma once

#include "squall/reports/metric.hpp"
#include "squall/sim/batch/run.hpp"

namespace squall::sim {

inline constexpr std::size_t max_candidates = 4096;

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

  [[nodiscard]] bool meets_goal() const { return shortfall == 0 && flaws.empty(); }
  [[nodiscard]] std::string label() const;
};

struct Tuning {
  std::size_t tried = 0;
  std::size_t unconfirmed = 0;   ///< Cheaper ones that met the goal, but not on fresh seeds.
  std::vector<Candidate> front;  ///< By bandwidth: the winner, and each with a better p99 or
                                 ///< `metric`. None is disqualified.
  Candidate best;                ///< The winner, or else the nearest.
  bool met = false;
  reports::Result confirmation;  ///< Of `best`, on fresh seeds.
  std::string calls;
  std::vector<Candidate> disqualified{};  ///< By bandwidth.
  std::optional<reports::Metric> metric{};
  bool has_goal = true;  ///< If not, the winner is the best by `metric`.
};

/// Throws `BadInput` if the scenario has no goal, and `Interrupted`.
Tuning tune(const Study& study, const Overrides& overrides, const Batch& batch);

/// The best and some of the front, side by side on the fresh seeds.
reports::Result compare_front(const Study& study, Overrides overrides, const Tuning& tuning,
                              const Batch& batch);

/// Throws `BadInput` if the `tune` key names an option or a value that no transport takes.
void check_tune_key(const Study& study);

}  // namespace squall::sim
