#pragma once

#include "squall/sim/experiments/tune/objective.hpp"

namespace squall::sim {

/// How much of a study a candidate has run by some stage of a race.
struct Lap {
  std::uint64_t runs = 0;                   ///< The first so many seeds,
  std::optional<std::size_t> only_point{};  ///< at this sweep point or else at all.
};

/// A candidate and its runs so far. Every entrant meets the same seeds, so those that have run the
/// same lap compare fairly.
class RacedCandidate {
 public:
  explicit RacedCandidate(Candidate candidate) : candidate_(std::move(candidate)) {}

  /// Makes the runs of `lap` that it still lacks, and gives the lap's cells. `written` is as for
  /// `Objective::score`. Throws `Interrupted`.
  std::vector<reports::Cell> run(const std::vector<CellPlan>& plans, const Lap& lap,
                                 const Objective& objective, unsigned jobs,
                                 std::span<const reports::Cell> written = {});

  [[nodiscard]] const Candidate& candidate() const { return candidate_; }
  [[nodiscard]] std::size_t laps() const { return scores_.size(); }
  [[nodiscard]] const Candidate& after(std::size_t lap) const { return scores_[lap]; }
  Candidate& latest() { return scores_.back(); }
  [[nodiscard]] const Candidate& latest() const { return scores_.back(); }
  [[nodiscard]] bool began_just_like(const RacedCandidate& other) const {
    return first_digest_ == other.first_digest_;
  }
  /// The largest standard deviation, from run to run, of what decides its `Objective::gap`.
  [[nodiscard]] double noise() const;

 private:
  struct Point {
    reports::Cell cell;
    std::vector<std::vector<double>> figures_by_run{};  ///< Of a few runs of the last lap.
  };

  Candidate candidate_;
  std::vector<Candidate> scores_;
  std::map<std::size_t, Point> points_;
  std::uint64_t first_digest_ = 0;
};

}  // namespace squall::sim
