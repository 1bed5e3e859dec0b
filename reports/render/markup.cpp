#include "squall/reports/render/markup.hpp"

#include <fmt/format.h>

#include <sstream>

#include "squall/reports/render/render.hpp"
#include "squall/reports/result/finding_titles.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/reports/verdict/failures.hpp"
#include "squall/reports/verdict/highlights.hpp"

namespace squall::reports {
namespace {

/// It holds the scenario itself, unless that is too long for a command line.
std::string replay_from_page(const Result& result, const Failure& failure) {
  constexpr std::size_t longest_word = 8000;
  const std::string flags = flags_to_remake(result);
  std::string command = fmt::format(
      "squall run {} --transport={}",
      result.scenario.size() > longest_word ? "scenario.json" : shell_word(result.scenario),
      shell_word(failure.cell->transport));
  for (const Setting& setting : failure.cell->sweep)
    command += " --set " + shell_word(setting.key + "=" + setting.json);
  if (flags.ends_with(" --allow-plugins")) command += " --allow-plugins";
  return failure.violation == nullptr
             ? command
             : fmt::format("{} --seed {} --runs 1", command, failure.violation->seed);
}

}  // namespace

std::string table_markup(const Table& table, std::string_view note, int level,
                         std::size_t longest_open) {
  if (table.rows.empty()) return "";
  return fmt::format(
      "<details{0}><summary><h{1}>{2}</h{1}> <span>{3} {4}</span></summary>\n{5}{6}</details>\n",
      table.rows.size() > longest_open ? "" : " open", level, escape_markup(table.title),
      table.rows.size(), table.rows.size() == 1 ? "row" : "rows", to_html(table),
      note.empty() ? "" : fmt::format(R"(<p class="note">{}</p>)", note));
}

std::string lines_markup(const std::string& text) {
  std::string markup;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) markup += escape_markup(line) + "\n";
  return markup;
}

std::string section_markup(const Section& section, bool has_failed) {
  std::string markup = fmt::format("<section class=\"lead{}\">\n<h2>{}</h2>\n",
                                   has_failed ? " failed" : "", escape_markup(section.title));
  for (const std::string& paragraph : section.paragraphs) {
    markup += "<p>" + escape_markup(paragraph) + "</p>\n";
    if (&paragraph == section.paragraphs.data()) markup += "<div class=\"charts plots\"></div>\n";
  }
  for (const Table& table : section.tables) markup += table_markup(table, "", 3);
  for (const auto& [title, text] : section.snippets)
    markup += fmt::format("<h3>{}</h3>\n<pre>{}</pre>\n", escape_markup(title), lines_markup(text));
  return markup + "</section>\n";
}

std::string advice_markup(const Result& result) {
  constexpr std::size_t most = 3;
  std::vector<Highlight> highlights = highlights_of(result);
  highlights.resize(std::min(highlights.size(), most));
  std::string markup;
  for (const auto& [cell, finding, others] : highlights) {
    markup += fmt::format(
        "<li><strong>{}</strong>, on {}. {}{}</li>\n",
        escape_markup(capitalised(title_of_finding(finding->id))),
        escape_markup(cell->transport + at_point(*cell)), escape_markup(finding->detail),
        finding->set ? " Try <code>" + escape_markup(set_flags(*finding->set)) + "</code>" : "");
  }
  return markup.empty() ? "" : "<ul id=\"advice\">\n" + markup + "</ul>\n";
}

std::string failures_markup(const Result& result) {
  constexpr std::size_t most = 5;
  const std::vector<Failure> failures = failures_of(result);
  if (failures.empty()) return "";
  std::string markup = "<section id=\"failure\">\n<h2>Failed</h2>\n";
  for (const Failure& failure : std::span(failures).first(std::min(most, failures.size()))) {
    markup += "<p>" + escape_markup(failure.text) + "</p>\n";
    if (failure.violation != nullptr)
      markup += "<p class=\"note\">" + escape_markup(explain(*failure.violation)) + "</p>\n";
    if (&failure == failures.data())
      markup +=
          "<p class=\"note\">To replay it, run this beside any files that the scenario "
          "names.</p>\n<pre id=\"replay\">" +
          escape_markup(replay_from_page(result, failure)) + "</pre>\n";
  }
  if (failures.size() > most)
    markup += fmt::format("<p>And in {} more ways, which are in the tables below.</p>\n",
                          failures.size() - most);
  return markup + "</section>\n";
}

std::string answer_markup(const Result& result) {
  std::string markup = "<div id=\"answer\">\n";
  for (const std::string& paragraph : answer_in_paragraphs(result))
    markup += "<p>" + escape_markup(paragraph) + "</p>\n";
  return markup + "</div>\n";
}

}  // namespace squall::reports
