#pragma once

#include <set>

#include "squall/sim/experiments/hunt/case_outcome.hpp"

namespace squall::sim {

/// The cases of one hunt that reached something new, from which later ones are varied.
class Corpus {
 public:
  /// Keeps the case if it is worth it.
  void consider(const CaseSeed& case_seed, const CaseOutcome& outcome);
  /// Null if there is none yet.
  [[nodiscard]] const CaseSeed* pick(Random& random) const;

 private:
  std::set<Reach> seen_;
  std::vector<CaseSeed> kept_;
  /// By how long they took to recover. One that nearly never did is the likeliest to have a
  /// neighbour that fails.
  std::map<std::uint32_t, std::size_t, std::greater<>> slowest_;
};

}  // namespace squall::sim
