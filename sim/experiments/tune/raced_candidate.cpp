#include "squall/sim/experiments/tune/raced_candidate.hpp"

#include <cmath>
#include <mutex>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/parallel.hpp"
#include "squall/sim/experiments/batch/run.hpp"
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
  std::vector<std::pair<std::size_t, std::uint64_t>> lacking;
  for (std::size_t index = first; index < end; ++index) {
    Point& point = points_.try_emplace(index, Point{plans[index].blank()}).first->second;
    for (std::uint64_t run = point.cell.tally.runs; run < lap.runs; ++run)
      lacking.emplace_back(index, run);
    if (is_last && !scores_.empty())
      point.figures_by_run.resize(std::min(noise_samples, lap.runs - point.cell.tally.runs));
  }

  std::mutex mutex;
  for_each_index(lacking.size(), jobs, [&](std::uint64_t task) {
    const auto [index, run] = lacking[task];
    const CellPlan& plan = plans[index];
    reports::Tally tally = run_once(plan.scenario(), plan.protocol(), scenario.seed + run);
    if (!objective.has_goal && objective.metric) note_figure(*objective.metric, plan, tally);
    Point& point = points_.at(index);
    if (const std::uint64_t sample = lap.runs - 1 - run; sample < point.figures_by_run.size()) {
      reports::Cell single = plan.blank();
      single.tally.merge(tally);
      analyse(plan, single);
      point.figures_by_run[sample] = objective.figures_in(single);
    }
    const std::scoped_lock lock(mutex);
    point.cell.tally.merge(tally);
    return true;
  });
  if (interrupted()) throw Interrupted();

  std::vector<reports::Cell> cells;
  for (std::size_t index = first; index < end; ++index) {
    reports::Cell& cell = points_.at(index).cell;
    analyse(plans[index], cells.emplace_back(is_last ? std::exchange(cell, {}) : cell));
  }
  objective.score(scores_.emplace_back(candidate_), cells, written);
  return cells;
}

double RacedCandidate::noise() const {
  double largest = 0;
  for (const auto& [index, point] : points_) {
    const auto runs = static_cast<double>(point.figures_by_run.size());
    for (std::size_t figure = 0; runs > 1 && figure < point.figures_by_run[0].size(); ++figure) {
      double mean = 0;
      double squares = 0;
      for (const auto& run : point.figures_by_run) mean += run[figure] / runs;
      for (const auto& run : point.figures_by_run)
        squares += (run[figure] - mean) * (run[figure] - mean);
      largest = std::max(largest, std::sqrt(squares / (runs - 1)));
    }
  }
  return largest;
}

}  // namespace squall::sim
