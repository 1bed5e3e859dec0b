// How variants race. All make a few runs on the same seeds, and only those that could still win
// make more. No run is made twice.
#pragma once

#include "squall/sim/experiments/batch/run.hpp"

namespace squall::sim {

/// How many runs an entrant has made after each lap: from 1 to `runs`.
std::vector<std::uint64_t> laps_up_to(std::uint64_t runs);

/// How much better than after `made` runs a figure may yet turn out after `all`, where single runs
/// have this standard deviation.
double room_for_luck(double deviation, std::uint64_t made, std::uint64_t all);

/// A cell in a race, and what its runs so far have counted.
struct Entrant {
  const CellPlan* plan;
  reports::Tally* tally;
};

/// Told of each run, one at a time: by its place in `entrants`, and by how many runs precede it.
using RunListener =
    std::function<void(std::size_t place, std::uint64_t run, const reports::Tally&)>;

/// Makes those of its first `runs` that each lacks, and notes `figure` in each. Throws
/// `Interrupted`.
void run_lap(std::span<const Entrant> entrants, std::uint64_t runs,
             const std::optional<reports::Metric>& figure, const Batch& batch,
             const RunListener& listener = {});

}  // namespace squall::sim
