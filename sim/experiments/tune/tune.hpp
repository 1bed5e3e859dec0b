#pragma once

#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/tune/space.hpp"

namespace squall::sim {

struct Tuning {
  std::size_t tried = 0;
  std::size_t unconfirmed = 0;   ///< Cheaper ones that met the goal, but not on fresh seeds.
  std::vector<Candidate> front;  ///< By bandwidth: the winner, and each with a better p99 or
                                 ///< `metric`. All are sound.
  Candidate best;                ///< The winner, or else the nearest.
  bool met = false;
  reports::Result confirmation;  ///< Of `best`, on fresh seeds.
  std::string calls;
  std::vector<Candidate> disqualified{};  ///< By bandwidth.
  std::optional<reports::Metric> metric{};
  bool has_goal = true;     ///< If not, the winner is the best by `metric`.
  std::size_t dropped = 0;  ///< Of those tried, the ones given up before their last run.
  /// The figure of the first expectation, where there is no `metric`, and the front by that.
  std::optional<reports::Metric> goal_metric{};
  std::vector<Candidate> goal_front{};
  std::vector<Candidate> harmful{};  ///< Those that would have done better than `best`. Best first.
  /// The share that was to decide, if so few messages met its deadline that `metric` took its
  /// place.
  std::string missed_share{};
  std::vector<reports::Setting> game{};  ///< The game's own settings, if they were tuned too.
  std::string advice{};                  ///< Those and the changes of `best`, in plain words.

  [[nodiscard]] const std::vector<Candidate>& shown_front() const {
    return goal_metric ? goal_front : front;
  }
};

enum class Effort : std::uint8_t { racing, exhaustive };

/// Throws `BadInput` if the scenario has no goal, and `Interrupted`.
Tuning tune(const Study& study, const Overrides& overrides, const Batch& batch,
            Effort effort = Effort::racing);

/// The best and some of the front, side by side on the fresh seeds.
reports::Result compare_front(const Study& written, Overrides overrides, const Tuning& tuning,
                              const Batch& batch);

/// Throws `BadInput` if the `tune` key names an option or a value that no transport takes.
void check_tune_key(const Study& study);

}  // namespace squall::sim
