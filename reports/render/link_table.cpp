#include <fmt/format.h>

#include <cmath>

#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

/// One group's link, under one transport or several.
struct Met {
  std::string name;
  Link link;
};

bool are_alike(const Crossings& a, const Crossings& b) {
  const auto near = [](double x, double y, double slack) {
    return std::abs(x - y) <= std::max(0.1 * std::max(x, y), slack);
  };
  if (a.delay.total == 0 || b.delay.total == 0) return a.delay.total == b.delay.total;
  return near(ratio(a.dropped, a.datagrams()), ratio(b.dropped, b.datagrams()), 0.002) &&
         near(a.delay.mean(), b.delay.mean(), 1) &&
         near(a.delay.quantile(0.99), b.delay.quantile(0.99), 1);
}

std::vector<Met> met_by(const std::vector<const Cell*>& cells, std::size_t group) {
  std::vector<Met> each;
  for (const Cell* cell : cells) {
    if (group >= cell->tally.groups.size()) continue;
    if (const auto& link = cell->tally.groups[group].link) each.push_back({cell->transport, *link});
  }
  const bool agree = each.size() > 1 && std::ranges::all_of(each, [&](const Met& met) {
                       return are_alike(met.link.up, each[0].link.up) &&
                              are_alike(met.link.down, each[0].link.down);
                     });
  if (!agree) return each;
  for (std::size_t i = 1; i < each.size(); ++i) merge(each[0].link, each[i].link);
  each[0].name = "(all)";
  return {each[0]};
}

void add_crossings(std::vector<std::string>& row, const Crossings& met) {
  const bool any = met.delay.total > 0;
  row.insert(row.end(), {met.datagrams() == 0 ? "-" : percent(ratio(met.dropped, met.datagrams())),
                         any ? fmt::format("{:.1f}", met.delay.mean()) : "-",
                         any ? fmt::format("{:.1f}", met.delay.quantile(0.99)) : "-"});
}

std::vector<std::vector<const Cell*>> cells_by_point(const Result& result) {
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<const Cell*>> points;
  for (const Cell& cell : result.cells) {
    if (cell.tally.runs == 0) continue;
    const auto [place, is_new] = places.emplace(cell.point(), points.size());
    (is_new ? points.emplace_back() : points[place->second]).push_back(&cell);
  }
  return points;
}

}  // namespace

Table link_table(const Result& result) {
  const bool has_groups = std::ranges::any_of(
      result.cells, [](const Cell& cell) { return cell.group_names.size() > 1; });
  const bool has_competition = std::ranges::any_of(result.cells, [](const Cell& cell) {
    return cell.tally.link().value_or(Link()).competing_bytes > 0;
  });
  Table table = start_table("What datagrams met on the link", result);
  if (has_groups) add_naming_column(table, "group");
  for (const char* heading : {"up: lost", "mean ms", "p99 ms", "down: lost", "mean ms", "p99 ms"})
    table.columns.push_back({heading, true});
  if (has_competition) table.columns.push_back({"competing kbit/s", true});

  for (const std::vector<const Cell*>& cells : cells_by_point(result)) {
    const Cell& first = *cells[0];
    for (std::size_t group = 0; group < first.group_names.size(); ++group) {
      for (const Met& met : met_by(cells, group)) {
        std::vector<std::string>& row = start_row(table, first);
        row[0] = met.name;
        if (has_groups) row.push_back(first.group_names[group]);
        add_crossings(row, met.link.up);
        add_crossings(row, met.link.down);
        if (has_competition)
          row.push_back(
              fmt::format("{:.0f}", met.link.competing_kbit_per_second(first.duration_ns)));
      }
    }
  }
  return table;
}

}  // namespace squall::reports
