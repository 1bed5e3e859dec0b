#include "squall/reports/render.hpp"
#include "squall/reports/tables.hpp"

namespace squall::reports {

std::string to_markdown(const Result& result) {
  std::string text = "# " + escape_markdown(title_of(result)) + "\n\n";
  if (const auto& ruling = result.ruling) {
    text += "## " + ruling->table.title + "\n\n" + escape_markdown(ruling->summary) + "\n\n";
    if (!ruling->table.rows.empty()) text += to_markdown(ruling->table) + "\n";
    text += "## Results\n\n";
  }
  text += "**Answer.** " + escape_markdown(answer(result)) + "\n\n" +
          to_markdown(summary_table(result)) + "\n" + footnote(result) + "\n";
  for (const Table& table :
       {violation_table(result), expectation_table(result), finding_table(result)}) {
    if (!table.rows.empty()) text += "\n## " + table.title + "\n\n" + to_markdown(table);
  }
  for (const Table& table : {flow_table(result), group_table(result), link_table(result)}) {
    if (table.rows.empty()) continue;
    text += "\n<details><summary>" + table.title + "</summary>\n\n" + to_markdown(table) +
            "\n</details>\n";
  }
  return text;
}

}  // namespace squall::reports
