#include <ranges>

#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/metric.hpp"

namespace squall::reports {

Table game_table(const Result& result) {
  Table table = start_table("The game", result);
  const bool has_groups = std::ranges::any_of(
      result.cells, [](const Cell& cell) { return cell.group_names.size() > 1; });
  if (has_groups) add_naming_column(table, "group");
  for (const Cell& cell : result.cells) {
    for (std::size_t group = 0; group < cell.group_names.size(); ++group) {
      const Part part{&cell, has_groups ? Part::Kind::group : Part::Kind::all, group};
      const std::vector<GameFigure> figures = part.game_figures();
      if (figures.empty()) continue;
      auto& row =
          start_row(table, cell,
                    has_groups ? std::vector{cell.group_names[group]} : std::vector<std::string>());
      for (const auto& [path, heading, value] : figures) {
        if (heading == nullptr) continue;
        // A sweep may go over kinds of game, each with columns of its own.
        auto column = std::ranges::find(table.columns | std::views::drop(table.naming_columns),
                                        heading, &Table::Column::heading);
        if (column == table.columns.end()) column = table.columns.insert(column, {heading, true});
        row.resize(table.columns.size(), "-");
        row[static_cast<std::size_t>(column - table.columns.begin())] =
            Metric::of_game(path).text(value);
      }
    }
  }
  for (auto& row : table.rows) row.resize(table.columns.size(), "-");
  return table;
}

}  // namespace squall::reports
