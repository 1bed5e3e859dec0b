#include "squall/sim/search/entrant.hpp"

#include <cmath>
#include <mutex>

#include "squall/sim/analysis/analysis.hpp"
#include "squall/sim/batch/run.hpp"
#include "squall/sim/system/interrupt.hpp"
#include "squall/sim/system/parallel.hpp"

namespace squall::sim {

void Entrant::run(const Study& own, const Lap& lap, const Aim& aim, unsigned jobs) {
  const std::size_t first = lap.only_point.value_or(0);
  const std::size_t end = lap.only_point ? first + 1 : own.cells.size();
  std::vector<std::pair<std::size_t, std::uint64_t>> lacking;
  for (std::size_t index = first; index < end; ++index) {
    Point& point = points_.try_emplace(index, Point{own.cells[index].blank()}).first->second;
    for (std::uint64_t run = point.figures_by_run.size(); run < lap.runs; ++run)
      lacking.emplace_back(index, run);
    point.figures_by_run.resize(lap.runs);
  }

  std::mutex mutex;
  for_each_index(lacking.size(), jobs, [&](std::uint64_t task) {
    const auto [index, run] = lacking[task];
    const CellPlan& plan = own.cells[index];
    reports::Cell single = plan.blank();
    single.tally.merge(run_once(plan.scenario(), plan.protocol(), own.first().seed + run));
    analyse(plan, single);
    Point& point = points_.at(index);
    point.figures_by_run[run] = aim.figures_in(single);
    const std::scoped_lock lock(mutex);
    if (lap.runs == 1) {
      point.cell = std::move(single);
    } else {
      point.cell.tally.merge(single.tally);
    }
    return true;
  });
  if (interrupted()) throw Interrupted();

  std::vector<reports::Cell> cells;
  for (std::size_t index = first; index < end; ++index) {
    cells.push_back(points_.at(index).cell);
    if (lap.runs > 1) analyse(own.cells[index], cells.back());
  }
  aim.score(scores_.emplace_back(candidate_), cells);
  // After the last lap nothing is added to them.
  for (auto& [index, point] : points_) {
    if (!lap.only_point && lap.runs == own.first().runs) point.cell = {};
  }
}

double Entrant::noise() const {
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
