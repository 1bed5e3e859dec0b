// Variants race on as little of the scenario as shows its trouble. Only what wins is run in full.
#pragma once

#include "squall/sim/experiments/explain/explain.hpp"
#include "squall/sim/experiments/explain/variant_runner.hpp"

namespace squall::sim {

/// What the searches for a figure's causes and remedies start from.
struct Search {
  /// Chooses the laps. Throws `Interrupted`.
  Search(VariantRunner& of, Trial in_full, std::optional<double> best_possible);

  /// How far a figure is from the floor.
  [[nodiscard]] double shortfall(const Trial& trial) const {
    return runner.metric().merit(floor) - runner.metric().merit(trial.value());
  }
  /// One standard error of the figure at that size.
  [[nodiscard]] double luck_at(const TrialSize& size) const;
  /// Those that confirm what the laps have found. None of them had a part in that.
  [[nodiscard]] Seeds fresh_seeds() const;

  VariantRunner& runner;
  Trial as_written;
  std::optional<double> floor;
  std::vector<TrialSize> laps;  ///< One or two. The last has the whole duration.
};

Diagnosis find_causes(const Search& search);
/// `likeliest` holds the best change so far, should this throw `Interrupted`.
Prescription find_remedies(const Search& search, std::optional<Remedy>& likeliest);

}  // namespace squall::sim
