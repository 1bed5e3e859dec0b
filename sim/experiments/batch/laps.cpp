#include "squall/sim/experiments/batch/laps.hpp"

#include <cmath>

#include "squall/sim/base/interrupt.hpp"

namespace squall::sim {

std::vector<std::uint64_t> laps_up_to(std::uint64_t runs) {
  constexpr std::uint64_t growth = 4;
  std::vector<std::uint64_t> laps{runs};
  while (laps.front() > 1)
    laps.insert(laps.begin(), std::max<std::uint64_t>(laps.front() / growth, 1));
  return laps;
}

double room_for_luck(double deviation, std::uint64_t made, std::uint64_t all) {
  constexpr double standard_errors = 2;
  return standard_errors * deviation *
         std::sqrt(1 / static_cast<double>(made) - 1 / static_cast<double>(all));
}

void run_lap(std::span<const Entrant> entrants, std::uint64_t runs,
             const std::optional<reports::Metric>& figure, const Batch& batch,
             const RunListener& listener) {
  std::vector<std::pair<std::size_t, std::uint64_t>> lacking;
  for (std::size_t place = 0; place < entrants.size(); ++place) {
    for (std::uint64_t run = entrants[place].tally->runs; run < runs; ++run)
      lacking.emplace_back(place, run);
  }
  make_runs(
      lacking.size(), figure, batch,
      [&](std::uint64_t index) {
        return PlannedRun{entrants[lacking[index].first].plan, lacking[index].second};
      },
      [&](std::uint64_t index, reports::Tally& tally) {
        const auto [place, run] = lacking[index];
        if (listener) listener(place, run, tally);
        entrants[place].tally->merge(tally);
      });
  if (interrupted()) throw Interrupted();
}

}  // namespace squall::sim
