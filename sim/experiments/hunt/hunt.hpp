#pragma once

#include "squall/sim/experiments/hunt/case_outcome.hpp"
#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {

struct Hunt {
  std::uint64_t seed = 1;
  std::uint64_t cases = 0;
  unsigned jobs = 1;
  reports::Shard shard{};
  bool is_steered = true;  ///< Some cases are variations of those that reached something new.
  WallTime ends = WallTime::max();
  /// Told, from any thread, how many cases are done.
  std::function<void(std::uint64_t)> progress{};
};

struct FailingCase {
  std::uint64_t index;
  CaseSeed case_seed;
};

struct HuntResult {
  std::uint64_t cases_run = 0;
  /// For each target, its first failing case. The number of threads does not change it.
  std::vector<std::optional<FailingCase>> failing;
  std::vector<std::uint64_t> finished;   ///< For each target, its cases that ran to their end.
  std::vector<std::uint64_t> delivered;  ///< For each target, in all its cases.
};

/// Case i goes to target i modulo their number, until each has failed.
HuntResult hunt(const std::vector<HuntTarget>& targets, const Hunt& plan);

}  // namespace squall::sim
