#pragma once

#include <gmock/gmock.h>

#include "squall/reports/result/result.hpp"

// Results made of given latencies, for the tests of what is said about them.
namespace squall::reports {

using testing::HasSubstr;
using testing::Not;

/// So many messages that took so many milliseconds.
struct Took {
  std::uint64_t count;
  std::uint64_t ms;
};
using Latencies = std::vector<Took>;

/// One run, with a flow for each list of latencies.
inline Tally run_of(std::uint64_t seed, const std::vector<Latencies>& flows,
                    std::uint64_t bits = 80'000) {
  Tally run = Tally::sized(2, flows.size(), 1);
  for (std::size_t i = 0; i < flows.size(); ++i) {
    Traffic& flow = run.flows[i];
    for (const auto& [count, ms] : flows[i]) {
      flow.messages.delivered = flow.messages.sent += count;
      flow.within[0].count += ms <= 50 ? count : 0;
      flow.within[1].count += ms <= 100 ? count : 0;
      for (std::uint64_t each = 0; each < count; ++each) flow.latency.record(ms * 1'000'000);
    }
    merge(run.all, flow);
  }
  run.groups[0] = {run.all, {1, 1, 0}};
  run.close_run(seed, bits);
  return run;
}

inline Cell cell_of_runs(const std::string& transport, const std::vector<Tally>& runs) {
  Cell cell{transport, {}, {"input", "level"}, {"all"}, 1'000'000'000, 1, {}, {}, {}};
  for (const Tally& run : runs) cell.tally.merge(run);
  cell.flow_names.resize(cell.tally.flows.size());
  return cell;
}

/// A run for each count: so many of its 1000 messages took 20 ms, and the rest 80.
inline Cell cell_of(const std::string& transport, const std::vector<std::uint64_t>& in_time,
                    std::uint64_t first_seed = 1) {
  std::vector<Tally> runs;
  runs.reserve(in_time.size());
  for (const std::uint64_t count : in_time)
    runs.push_back(run_of(first_seed + runs.size(), {{{count, 20}, {1000 - count, 80}}}));
  return cell_of_runs(transport, runs);
}

/// The same cell with each kind of flaw.
inline std::vector<Cell> flawed(const Cell& sound) {
  std::vector<Cell> cells(5, sound);
  cells[0].tally.add({"order"});
  --cells[1].tally.groups[0].sessions.survived;
  cells[2].tally.counters["rejected_unasked"] = 1;
  cells[3].tally.flows[0].remainder = {.turned_away = 1};
  cells[4].tally.flows[0].remainder = {.missed = 1};
  return cells;
}

inline Result result_of(std::vector<Cell> cells) {
  return {"",    "{}", {{"50ms", 50'000'000}, {"100ms", 100'000'000}}, std::move(cells), {},
          false, {}};
}

}  // namespace squall::reports
