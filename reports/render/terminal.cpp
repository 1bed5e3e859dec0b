#include <fmt/format.h>

#include <sstream>

#include "squall/reports/render/brief.hpp"
#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/allowance.hpp"

#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/answer.hpp"

namespace squall::reports {
namespace {

std::string titled(const Table& table) {
  return table.rows.empty() ? "" : "\n" + printable(table.title) + "\n" + to_text(table);
}

std::string expectations_text(const Result& result) {
  std::size_t total = 0;
  std::size_t met = 0;
  std::string failures;
  for (const Cell& cell : result.cells) {
    for (const Demand& each : demands_on(cell)) {
      ++total;
      if (each.outcome == Demand::Outcome::met) {
        ++met;
      } else {
        failures +=
            fmt::format("  {} {}\n", each.word(), printable(cell.label() + ": " + each.text));
      }
    }
  }
  return total == 0 ? "" : fmt::format("\nExpectations: {} of {} met\n{}", met, total, failures);
}

/// Each finding once for each transport, with the evidence of the first sweep point that has it.
std::string findings_text(const Result& result) {
  std::map<std::pair<std::string, std::string>, std::size_t> points;
  for (const Cell& cell : result.cells) {
    for (const Finding& finding : cell.findings) ++points[{cell.transport, finding.id}];
  }
  std::string text;
  for (const Cell& cell : result.cells) {
    for (const Finding& finding : cell.findings) {
      const auto count = points.extract({cell.transport, finding.id});
      if (!count) continue;
      const std::string more =
          count.mapped() > 1 ? fmt::format(" (and {} more)", count.mapped() - 1) : "";
      text += "  " + printable(finding.id + ": " + cell.label()) + more + "\n" +
              wrapped(finding.detail, "    ");
      if (finding.set) text += "    try: " + printable(set_flags(*finding.set)) + "\n";
    }
  }
  return text.empty() ? text : "\nFindings\n" + text;
}

}  // namespace

std::string to_terminal(const Section& section) {
  std::string text = printable(section.title) + "\n";
  for (const std::string& paragraph : section.paragraphs) text += wrapped(paragraph);
  for (const Table& table : section.tables) text += titled(table);
  for (const Snippet& snippet : section.snippets) {
    text += "\n" + printable(snippet.title) + "\n";
    std::istringstream lines(snippet.text);
    for (std::string line; std::getline(lines, line);) text += "  " + printable(line) + "\n";
  }
  return text;
}

std::string to_terminal(const Result& result) {
  std::string text = failures_text(result, SIZE_MAX);
  if (const auto& ruling = result.ruling)
    text += wrapped(ruling->summary) + titled(ruling->table) + "\n";
  if (!result.shard) text += wrapped(answer(result)) + "\n";
  if (!result.name.empty()) text += printable(result.name) + "\n";
  text += to_text(summary_table(result)) + "\n" + footnote(result) + "\n";
  text += titled(game_table(result)) + titled(printed_table(result)) + titled(wire_table(result));
  const bool has_detail = std::ranges::any_of(result.cells, [](const Cell& cell) {
    return cell.flow_names.size() > 1 || cell.tally.all.round_trip.total > 0;
  });
  if (has_detail) text += titled(flow_table(result));
  if (const std::string feel = titled(feel_table(result)); !feel.empty())
    text += feel + wrapped(feel_footnote);
  if (const Table groups = group_table(result); !groups.rows.empty())
    text += titled(groups) + titled(worst_session_table(result));
  text += titled(link_table(result));
  return text + findings_text(result) + expectations_text(result);
}

}  // namespace squall::reports
