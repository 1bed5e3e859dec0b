#include <fmt/format.h>
#include <fmt/ranges.h>

#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"

namespace squall::sim {
namespace {

using NamedResults = std::vector<std::pair<std::string, reports::Result>>;

bool are_siblings(const reports::Result& a, const reports::Result& b) {
  return a.shard && b.shard && a.scenario == b.scenario && a.shard->count == b.shard->count &&
         a.shard->fingerprint == b.shard->fingerprint &&
         std::ranges::equal(a.cells, b.cells, {}, &reports::Cell::label, &reports::Cell::label) &&
         std::ranges::equal(a.cells, b.cells, {}, &reports::Cell::libraries,
                            &reports::Cell::libraries);
}

void check_shards(const NamedResults& shards) {
  constexpr std::size_t most_named = 20;
  const auto& [first_name, first] = shards.front();
  std::map<std::uint64_t, std::string> seen;
  std::uint64_t count = 0;
  for (const auto& [name, result] : shards) {
    if (!result.shard)
      throw BadInput(name + ": is a whole result, not a shard; only shards can be merged");
    count = result.shard->count;
    const std::string which = fmt::format("shard {}/{}", result.shard->index, count);
    if (result.partial)
      throw BadInput(fmt::format("{}: {} was interrupted; run it again", name, which));
    if (!are_siblings(result, first) || result.shard->index < 1 || result.shard->index > count) {
      throw BadInput(
          fmt::format("{}: is foreign to {}: its scenario, settings, files, shard count, or its "
                      "version of Squall or of a library differs",
                      name, first_name));
    }
    const auto [earlier, is_new] = seen.emplace(result.shard->index, name);
    if (!is_new)
      throw BadInput(fmt::format("{}: repeats {}, which {} holds", name, which, earlier->second));
  }
  std::vector<std::string> missing;
  for (std::uint64_t index = 1; index <= count && missing.size() < most_named; ++index) {
    if (!seen.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (!missing.empty()) {
    throw BadInput(fmt::format("{}: shard {}{} of this run is missing", first_name,
                               fmt::join(missing, ", "),
                               count - seen.size() > most_named ? " and more" : ""));
  }
}

}  // namespace

reports::Result merge_shards(NamedResults shards) {
  if (shards.size() == 1 && !shards[0].second.shard) return std::move(shards[0].second);
  check_shards(shards);
  reports::Result merged = std::move(shards[0].second);
  merged.shard.reset();
  for (const auto& [name, shard] : std::span(shards).subspan(1)) {
    for (std::size_t i = 0; i < merged.cells.size(); ++i)
      merged.cells[i].tally.merge(shard.cells[i].tally);
  }

  Overrides overrides{.open_files = false, .shards = shards.size()};
  for (const reports::Cell& cell : merged.cells) {
    if (std::ranges::count(overrides.transports, cell.transport) == 0)
      overrides.transports.push_back(cell.transport);
  }
  const Study study =
      blaming(shards[0].first, [&] { return read_study_text(merged.scenario, overrides); });
  const auto fits = [](const CellPlan& plan, const reports::Cell& cell) {
    return plan.scenario().runs == cell.tally.runs &&
           plan.protocol().programs.has_value() == cell.tally.programs.has_value() &&
           (cell.tally.programs || (plan.scenario().flows.size() == cell.tally.flows.size() &&
                                    cell.flow_names.size() == cell.tally.flows.size()));
  };
  if (!std::ranges::equal(study.cells, merged.cells, fits))
    throw BadInput(shards[0].first + ": is damaged: the shards' cells do not fit their scenario");
  for (std::size_t i = 0; i < merged.cells.size(); ++i) analyse(study.cells[i], merged.cells[i]);
  return merged;
}

}  // namespace squall::sim
