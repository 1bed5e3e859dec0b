#pragma once

#include "squall/sim/search/cases.hpp"
#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {

struct Hunt {
  std::uint64_t seed = 1;
  std::uint64_t cases = 0;
  unsigned jobs = 1;
  reports::Shard shard{};
  bool is_steered = true;  ///< Some cases are variations of those that reached something new.
  TimeLimit::Moment ends = TimeLimit::none;
  /// Told, from any thread, how many cases are done.
  std::function<void(std::uint64_t)> progress{};
};

struct Catch {
  std::uint64_t index;
  Genes genes;
};

struct Bag {
  std::uint64_t cases_run = 0;
  /// For each quarry, its first failing case. The number of threads does not change it.
  std::vector<std::optional<Catch>> failing;
  std::vector<std::uint64_t> finished;   ///< For each quarry, its cases that ran to their end.
  std::vector<std::uint64_t> delivered;  ///< For each quarry, in all its cases.
};

/// Case i goes to quarry i modulo their number, until each has failed.
Bag hunt(const std::vector<Quarry>& quarries, const Hunt& plan);

}  // namespace squall::sim
