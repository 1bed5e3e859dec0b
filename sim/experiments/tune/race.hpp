#pragma once

#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/tune/raced_candidate.hpp"

namespace squall::sim {

/// So many runs of each cell. Throws `Interrupted`.
reports::Result run_whole(Study study, std::uint64_t runs, unsigned jobs);

/// Spends runs where they may change the answer. Every candidate gets one; it gets more only while
/// it could still beat the leader, given how much the leader's runs vary, or lies on the front.
/// Its methods throw `Interrupted`.
class Race {
 public:
  /// All references must outlive it.
  Race(const Study& study, const Overrides& overrides, const Batch& batch,
       const Objective& objective, bool is_exhaustive, std::size_t candidates);

  void enter(std::vector<Candidate> candidates);
  /// The winner or the nearest, once no dropped candidate could be better.
  Candidate find_leader();
  /// Runs in full some candidates from along the front.
  void complete_front();
  /// A finalist did worse on other seeds, as this score of it says.
  void overrule(const Candidate& again);

  [[nodiscard]] std::size_t size() const { return entrants_.size(); }
  /// In words. Empty before any has run.
  [[nodiscard]] std::string best_so_far() const;
  /// Of one transport by the first lap alone: so many from along its front, and its best.
  [[nodiscard]] std::vector<Candidate> first_front(std::size_t transport, std::size_t most) const;
  [[nodiscard]] Candidate first_best(std::size_t transport) const;
  /// For each transport and filter, the one that came nearest to the goal for less than `leader`.
  [[nodiscard]] std::vector<Candidate> near_misses(const Candidate& leader) const;
  /// Those that have made every run, judged together.
  [[nodiscard]] std::vector<Candidate> finalists() const { return scores_after(last_lap()); }
  [[nodiscard]] std::vector<Candidate> disqualified() const;
  /// Those that were ahead of `best`, as far as they ran, but harm a flow or group. Best first.
  [[nodiscard]] std::vector<Candidate> harmful(const Candidate& best) const;

 private:
  using Places = std::vector<std::size_t>;

  void plan_laps(std::size_t candidates);
  void run_as_written(std::size_t transport);
  [[nodiscard]] std::size_t hardest_point() const;
  [[nodiscard]] std::size_t last_lap() const { return laps_.size() - 1; }
  [[nodiscard]] std::vector<Candidate> scores_after(
      std::size_t lap, std::optional<std::size_t> transport = std::nullopt) const;
  [[nodiscard]] std::size_t place_of(const Candidate& candidate) const {
    return places_.at({candidate.transport, candidate.json});
  }
  [[nodiscard]] bool could_beat(const RacedCandidate& entrant, const Candidate& leader,
                                double noise) const;
  [[nodiscard]] Places challengers(const Candidate& leader) const;
  /// Each runs its next lap.
  void advance(const Places& places);

  const Study& study_;
  const Overrides& overrides_;
  const Batch& batch_;
  const Objective& objective_;
  std::vector<Lap> laps_;
  std::vector<RacedCandidate> entrants_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> places_;
  /// For each transport and lap, its cells as written. None if there is nothing to harm.
  std::map<std::size_t, std::vector<std::vector<reports::Cell>>> written_;
  std::size_t leader_ = 0;
  std::uint64_t runs_in_vain_ = 0;  ///< Of challengers, since it took the lead.
  double laps_expected_;
  double laps_run_ = 0;
};

}  // namespace squall::sim
