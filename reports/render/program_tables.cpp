#include <fmt/format.h>

#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/series.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

using NamedPart = std::pair<std::vector<std::string>, Part>;

bool has_several_groups(const Result& result) {
  return std::ranges::any_of(result.cells,
                             [](const Cell& cell) { return cell.group_names.size() > 1; });
}

/// Each cell that has programs, and then each of its groups.
std::vector<NamedPart> program_parts(const Result& result) {
  std::vector<NamedPart> parts;
  const bool has_groups = has_several_groups(result);
  for (const Cell& cell : result.cells) {
    if (!cell.tally.programs) continue;
    parts.push_back({std::vector<std::string>(has_groups ? 1 : 0, "(all)"), {&cell}});
    for (std::size_t group = 0; has_groups && group < cell.group_names.size(); ++group)
      parts.push_back({{cell.group_names[group]}, {&cell, Part::Kind::group, group}});
  }
  return parts;
}

Table start_program_table(const char* title, const Result& result, const char* naming,
                          std::initializer_list<const char*> headings) {
  Table table = start_table(title, result);
  if (has_several_groups(result)) add_naming_column(table, "group");
  add_naming_column(table, naming);
  for (const char* heading : headings) table.columns.push_back({heading, true});
  return table;
}

std::string text_of_reading(std::optional<double> value) {
  return value ? reading_text(*value) : "-";
}

}  // namespace

Table printed_table(const Result& result) {
  Table table = start_program_table("What the programs printed", result, "figure",
                                    {"count", "mean", "p50", "p99", "max", "min"});
  for (const auto& [names, part] : program_parts(result)) {
    for (const auto& [path, value, is_gated] : part.program_figures()) {
      if (path.starts_with("wire.")) continue;
      if (path.ends_with(".count")) {
        const std::size_t name = path.find('.') + 1;
        start_row(table, *part.cell, names).push_back(path.substr(name, path.rfind('.') - name));
      }
      table.rows.back().push_back(text_of_reading(value));
    }
  }
  return table;
}

Table wire_table(const Result& result) {
  Table table =
      start_program_table("What the programs sent", result, "way",
                          {"kbit/s", "mean bytes", "p99", "max", "silences/min", "longest ms"});
  for (const auto& [names, part] : program_parts(result)) {
    for (std::size_t way = 0; way < 2; ++way) {
      const std::string name = way == 0 ? "up" : "down";
      std::vector<std::string>& row = start_row(table, *part.cell, names);
      row.insert(row.end(),
                 {name, fmt::format("{:.1f}", Series::kbit_one_way(part, way).value.value_or(0))});
      for (const auto& [path, value, is_gated] : part.program_figures()) {
        if (path.starts_with("wire." + name)) row.push_back(text_of_reading(value));
      }
    }
  }
  return table;
}

}  // namespace squall::reports
