#include "squall/sim/experiments/tune/raced_candidate.hpp"

#include <cmath>

#include "squall/sim/experiments/batch/laps.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"

namespace squall::sim {

std::vector<reports::Cell> RacedCandidate::run(const std::vector<CellPlan>& plans, const Lap& lap,
                                               const Objective& objective, unsigned jobs,
                                               std::span<const reports::Cell> written) {
  constexpr std::uint64_t noise_samples = 8;
  const Scenario& scenario = plans[0].scenario();
  const bool is_last = !lap.only_point && lap.runs == scenario.runs;
  const std::size_t first = lap.only_point.value_or(0);
  const std::size_t end = lap.only_point ? first + 1 : plans.size();
  std::vector<Entrant> entrants;
  for (std::size_t index = first; index < end; ++index) {
    Point& point = points_.try_emplace(index, Point{plans[index].blank()}).first->second;
    entrants.push_back({&plans[index], &point.cell.tally});
    if (is_last && !scores_.empty())
      point.figures_by_run.resize(std::min(noise_samples, lap.runs - point.cell.tally.runs));
  }
  run_lap(entrants, lap.runs, objective.has_goal ? std::nullopt : objective.metric, {.jobs = jobs},
          [&](std::size_t place, std::uint64_t run, const reports::Tally& tally) {
            auto& figures = points_.at(first + place).figures_by_run;
            const std::uint64_t sample = lap.runs - 1 - run;
            if (sample >= figures.size()) return;
            reports::Cell single = plans[first + place].blank();
            single.tally.merge(tally);
            analyse(plans[first + place], single);
            figures[sample] = objective.figures_in(single);
          });

  std::vector<reports::Cell> cells;
  for (std::size_t index = first; index < end; ++index) {
    reports::Cell& cell = points_.at(index).cell;
    analyse(plans[index], cells.emplace_back(is_last ? std::exchange(cell, {}) : cell));
  }
  if (scores_.empty()) {
    for (const reports::Cell& cell : cells) first_digest_ += cell.tally.digest;
  }
  objective.score(scores_.emplace_back(candidate_), cells, written);
  return cells;
}

double RacedCandidate::noise() const {
  double largest = 0;
  for (const auto& [index, point] : points_) {
    const auto& runs = point.figures_by_run;
    for (std::size_t figure = 0; runs.size() > 1 && figure < runs[0].size(); ++figure) {
      std::vector<double> values(runs.size());
      std::ranges::transform(runs, values.begin(), [&](const auto& run) { return run[figure]; });
      largest = std::max(largest, std::sqrt(reports::Moments::of(values).variance));
    }
  }
  return largest;
}

}  // namespace squall::sim
