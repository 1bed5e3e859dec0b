#include <sstream>

#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/reports/verdict/failures.hpp"

namespace squall::reports {
namespace {

std::string section_markdown(const Section& section) {
  std::string text = "## " + escape_markdown(section.title) + "\n\n";
  for (const std::string& paragraph : section.paragraphs)
    text += escape_markdown(paragraph) + "\n\n";
  for (const Table& table : section.tables) {
    if (!table.rows.empty())
      text += "### " + escape_markdown(table.title) + "\n\n" + to_markdown(table) + "\n";
  }
  for (const Snippet& snippet : section.snippets) {
    text += escape_markdown(snippet.title) + "\n\n";
    // Indented, since no text can end such a block.
    std::istringstream lines(snippet.text);
    for (std::string line; std::getline(lines, line);) text += "    " + printable(line) + "\n";
    text += "\n";
  }
  return text;
}

}  // namespace

std::string to_markdown(const Result& result) {
  std::string text = "# " + escape_markdown(title_of(result)) + "\n\n";
  for (const Failure& failure : failures_of(result))
    text += "**Failed.** " + escape_markdown(failure.text) + "\n\n";
  for (const Section& section : result.sections) text += section_markdown(section);
  if (const auto& ruling = result.ruling) {
    text += "## " + escape_markdown(ruling->table.title) + "\n\n";
    if (result.sections.empty()) text += escape_markdown(ruling->summary) + "\n\n";
    if (!ruling->table.rows.empty()) text += to_markdown(ruling->table) + "\n";
  }
  if (result.ruling || !result.sections.empty()) text += "## Results\n\n";
  text += "**Answer.** " + escape_markdown(answer(result)) + "\n\n" +
          to_markdown(summary_table(result)) + "\n" + footnote(result) + "\n";
  for (const Table& table :
       {game_table(result), printed_table(result), wire_table(result), violation_table(result),
        expectation_table(result), finding_table(result)}) {
    if (!table.rows.empty()) text += "\n## " + table.title + "\n\n" + to_markdown(table);
  }
  for (const Table& table : {choice_table(result), feel_table(result), flow_table(result),
                             group_table(result), link_table(result)}) {
    if (table.rows.empty()) continue;
    text += "\n<details><summary>" + table.title + "</summary>\n\n" + to_markdown(table) +
            "\n</details>\n";
  }
  return text;
}

}  // namespace squall::reports
