#include <fmt/format.h>

#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/series.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

void add_feel_row(Table& table, const Part& part, const std::vector<std::string>& names,
                  std::span<const Feel* const> groups) {
  const Feel feel = merged(groups);
  if (feel.starved == 0 && (!feel.is_measured() || feel.rises_to.total <= feel.viewers)) return;
  const auto tenths = [](double value) { return fmt::format("{:.1f}", value); };
  std::vector<std::string>& row = start_row(table, *part.cell, names);
  if (!feel.is_measured()) {
    row.insert(row.end(),
               {"-", "-", percent(feel.frozen_share(part.playing_ns())), "-", "-", "-", "-"});
    return;
  }
  row.insert(
      row.end(),
      {fmt::format("{:.2f}", feel.freezes_per_minute(part.playing_ns())),
       tenths(ratio(feel.longest_freeze_us, 1000)), percent(feel.frozen_share(part.playing_ns())),
       tenths(feel.mean_staleness()), tenths(feel.staleness(0.99)),
       tenths(interpolation_buffer(groups, 0.99)), tenths(interpolation_buffer(groups, 0.999))});
  constexpr std::ptrdiff_t of_streams = 4;
  if (!part.is_stream()) std::fill(row.end() - of_streams, row.end(), "-");
}

}  // namespace

Table feel_table(const Result& result) {
  const bool has_groups = std::ranges::any_of(
      result.cells, [](const Cell& cell) { return cell.group_names.size() > 1; });
  Table table = start_table("What the player feels", result);
  add_naming_column(table, "flow");
  if (has_groups) add_naming_column(table, "group");
  for (const char* heading : {"freezes/min", "longest ms", "frozen", "stale mean ms",
                              "stale p99 ms", "buffer 99% ms", "buffer 99.9% ms"})
    table.columns.push_back({heading, true});
  for (const Cell& cell : result.cells) {
    // The last two are the game's, whose own figures say what is felt.
    const std::size_t of_game = cell.tally.groups.at(0).game ? 2 : 0;
    for (std::size_t flow = 0; flow + of_game < cell.flow_names.size(); ++flow) {
      const std::vector<const Feel*> groups = cell.tally.feel_by_group(flow);
      for (std::size_t group = 0; group < groups.size(); ++group) {
        std::vector names{cell.flow_names[flow]};
        if (has_groups) names.push_back(cell.group_names[group]);
        add_feel_row(table, {&cell, Part::Kind::group_flow, group, flow}, names,
                     std::span(groups).subspan(group, 1));
      }
    }
  }
  return table;
}

}  // namespace squall::reports
