// Runs a study's cells and seeds on all cores, and merges what they count.
#pragma once

#include "squall/reports/result/metric.hpp"
#include "squall/sim/engine/simulation.hpp"
#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim {

/// One run. The user's own code is run as `run_guarded` does.
reports::Tally run_once(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks = {});

struct Batch {
  unsigned jobs = 1;
  std::optional<reports::Shard> shard{};
  Observer observer{};
  /// Told, from any thread, the share of the work that is done.
  std::function<void(double)> progress{};
  std::function<reports::Tally(const Scenario&, const Protocol&, std::uint64_t, const Hooks&)> run =
      run_once;
};

struct PlannedRun {
  const CellPlan* cell;
  std::uint64_t number;  ///< From 0, which has the scenario's seed.
};
/// Makes `count` runs, and keeps each one's own value of `figure`, by which its noise is known.
/// `take` is given them one at a time. An interrupt ends it early.
void make_runs(std::uint64_t count, const std::optional<reports::Metric>& figure,
               const Batch& batch, const std::function<PlannedRun(std::uint64_t index)>& plan,
               const std::function<void(std::uint64_t index, reports::Tally&)>& take);

/// If interrupted, returns the finished cells, marked partial.
reports::Result run_study(const Study& study, const Batch& batch = {});

/// Joins shards into the result of an unsharded run; a whole result on its own passes through.
/// Each comes with the name of its file. Throws `BadInput`.
reports::Result merge_shards(std::vector<std::pair<std::string, reports::Result>> shards);

}  // namespace squall::sim
