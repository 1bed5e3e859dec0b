#pragma once

#include "squall/sim/search/cases.hpp"

namespace squall::sim {

struct Hunt {
  std::uint64_t seed = 1;
  std::uint64_t cases = 0;
  unsigned jobs = 1;
  reports::Shard shard{};
  bool is_steered = true;  ///< Some cases are variations of those that reached something new.
  /// Told, from any thread, how many cases are done. Returns false to stop.
  std::function<bool(std::uint64_t)> keep_going{};
};

struct Catch {
  std::uint64_t index;
  Genes genes;
};

struct Bag {
  std::uint64_t cases_run = 0;
  /// For each quarry, its first failing case. The number of threads does not change it.
  std::vector<std::optional<Catch>> failing;
  std::vector<std::uint64_t> delivered;  ///< For each quarry, in all its cases.
};

/// Case i goes to quarry i modulo their number, until each has failed.
Bag hunt(const std::vector<Quarry>& quarries, const Hunt& plan);

}  // namespace squall::sim
