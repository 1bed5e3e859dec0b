#include <fmt/format.h>
#include <xxhash.h>

#include <mutex>
#include <set>

#include "squall/reports/result/metric.hpp"
#include "squall/sim/base/parallel.hpp"
#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"
#include "squall/sim/experiments/study/replay.hpp"
#include "squall/sim/scenario/marks.hpp"

namespace squall::sim {
namespace {

/// Covers what a result's scenario does not show, but shards must agree on.
std::string fingerprint_of(const Study& study) {
  std::uint64_t files = 0;
  for (const auto& [path, trace] : study.reading.traces)
    files += XXH3_64bits(trace->data(), trace->size() * sizeof trace->front());
  std::set<std::filesystem::path> code;
  for (const CellPlan& cell : study.cells)
    std::ranges::copy(cell.protocol().foreign.present_files(), std::inserter(code, code.end()));
  for (const std::filesystem::path& path : code) {
    constexpr std::size_t max_code_mib = 1024;
    const std::string bytes = blaming(path.string(), [&] { return read_file(path, max_code_mib); });
    files += XXH3_64bits(bytes.data(), bytes.size());
  }
  return fmt::format("{}-{:016x}", SQUALL_VERSION, files);
}

void note_figure(const reports::Metric& metric, const CellPlan& plan, reports::Tally& run) {
  if (!run.by_seed) return;
  reports::Cell cell = plan.blank();
  cell.tally = std::move(run);
  cell.name_marked_flows();
  const std::optional<double> figure = metric.of(cell, plan.scenario().deadlines);
  run = std::move(cell.tally);
  if (run.by_seed) run.by_seed->front().ranked = figure;
}

}  // namespace

void make_runs(std::uint64_t count, const std::optional<reports::Metric>& figure,
               const Batch& batch, const std::function<PlannedRun(std::uint64_t)>& plan,
               const std::function<void(std::uint64_t, reports::Tally&)>& take) {
  std::mutex mutex;
  double done = 0;
  for_each_index(count, batch.jobs, [&](std::uint64_t index) {
    const auto [cell, number] = plan(index);
    double own_share = 0;
    Hooks hooks{.observer = batch.observer,
                .jobs = static_cast<unsigned>(std::max<std::uint64_t>(batch.jobs / count, 1))};
    if (batch.progress) {
      hooks.progress = [&](double share) {
        const std::scoped_lock lock(mutex);
        done += share - std::exchange(own_share, share);
        batch.progress(done / static_cast<double>(count));
      };
    }
    reports::Tally tally =
        batch.run(cell->scenario(), cell->protocol(), cell->scenario().seed + number, hooks);
    if (hooks.progress) hooks.progress(1);
    if (figure) note_figure(*figure, *cell, tally);
    const std::scoped_lock lock(mutex);
    take(index, tally);
    return true;
  });
}

reports::Result run_study(const Study& study, const Batch& batch) {
  const Scenario& first = study.first();
  reports::Result result{first.name, study.resolved, first.deadlines, {}, batch.shard, false, {}};
  result.rank_by = ranking_of(first);
  if (result.shard) result.shard->fingerprint = fingerprint_of(study);
  for (const CellPlan& plan : study.cells)
    result.cells.emplace_back(plan.blank()).marks = marks_of(plan.scenario(), plan.protocol());

  // Shard I of N takes every Nth run, so each gets its share of the costly cells.
  const reports::Shard shard = batch.shard.value_or(reports::Shard());
  const auto own_runs_below = [&](std::uint64_t end) {
    return (end + shard.count - shard.index) / shard.count;
  };
  const auto plan = [&](std::uint64_t own_index) {
    const std::uint64_t index = own_index * shard.count + shard.index - 1;
    return PlannedRun{&study.cells[index / first.runs], index % first.runs};
  };
  make_runs(own_runs_below(study.cells.size() * first.runs), reports::Metric::named(result.rank_by),
            batch, plan, [&](std::uint64_t index, reports::Tally& tally) {
              const auto [cell, number] = plan(index);
              for (reports::Violation& violation : tally.violations)
                violation.replay =
                    replay_command(study, *cell, first.seed + number, PathForm::relative);
              result.cells[static_cast<std::size_t>(cell - study.cells.data())].tally.merge(tally);
            });

  std::vector<reports::Cell> finished;
  for (std::size_t i = 0; i < study.cells.size(); ++i) {
    if (result.cells[i].tally.runs <
        own_runs_below((i + 1) * first.runs) - own_runs_below(i * first.runs))
      continue;
    result.cells[i].name_marked_flows();
    if (!batch.shard) analyse(study.cells[i], result.cells[i]);
    finished.push_back(std::move(result.cells[i]));
  }
  result.partial = finished.size() < study.cells.size();
  result.cells = std::move(finished);
  return result;
}

}  // namespace squall::sim
