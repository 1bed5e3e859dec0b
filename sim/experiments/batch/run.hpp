// Runs a study's cells and seeds on all cores, and merges what they count.
#pragma once

#include "squall/reports/result/metric.hpp"
#include "squall/sim/engine/simulation.hpp"
#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim {

/// One run. The user's own code is run as `run_guarded` does.
reports::Tally run_once(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks = {});

/// Keeps one run's own value of the figure, by which its noise is known.
void note_figure(const reports::Metric& metric, const CellPlan& plan, reports::Tally& run);

struct Batch {
  unsigned jobs = 1;
  std::optional<reports::Shard> shard{};
  Observer observer{};
  /// Told, from any thread, the share of the work that is done.
  std::function<void(double)> progress{};
  std::function<reports::Tally(const Scenario&, const Protocol&, std::uint64_t, const Hooks&)> run =
      run_once;
};

/// If interrupted, returns the finished cells, marked partial.
reports::Result run_study(const Study& study, const Batch& batch = {});

/// Joins shards into the result of an unsharded run; a whole result on its own passes through.
/// Each comes with the name of its file. Throws `BadInput`.
reports::Result merge_shards(std::vector<std::pair<std::string, reports::Result>> shards);

}  // namespace squall::sim
