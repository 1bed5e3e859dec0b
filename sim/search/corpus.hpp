#pragma once

#include <set>

#include "squall/sim/search/trail.hpp"

namespace squall::sim {

/// The cases of one hunt that reached something new, from which later ones are varied.
class Corpus {
 public:
  /// Keeps the case if it is worth it.
  void consider(const Genes& genes, const Trail& trail);
  /// Null if there is none yet.
  [[nodiscard]] const Genes* pick(Random& random) const;

 private:
  std::set<Reach> seen_;
  std::vector<Genes> kept_;
  /// By how long they took to recover. One that nearly never did is the likeliest to have a
  /// neighbour that fails.
  std::map<std::uint32_t, std::size_t, std::greater<>> slowest_;
};

}  // namespace squall::sim
