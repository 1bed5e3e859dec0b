#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "squall/reports/render/chart_data.hpp"
#include "squall/reports/render/page/assets.hpp"
#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/finding_titles.hpp"
#include "squall/reports/result/json.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/reports/verdict/failures.hpp"
#include "squall/reports/verdict/highlights.hpp"

namespace squall::reports {
namespace {

/// A long table starts closed.
std::string table_markup(const Table& table, std::string_view note = "", int level = 2,
                         std::size_t longest_open = 24) {
  if (table.rows.empty()) return "";
  return fmt::format(
      "<details{0}><summary><h{1}>{2}</h{1}> <span>{3} {4}</span></summary>\n{5}{6}</details>\n",
      table.rows.size() > longest_open ? "" : " open", level, escape_markup(table.title),
      table.rows.size(), table.rows.size() == 1 ? "row" : "rows", to_html(table),
      note.empty() ? "" : fmt::format(R"(<p class="note">{}</p>)", note));
}

std::string table_or_else(const Table& table, std::string_view words) {
  return table.rows.empty() ? fmt::format("<h2>{}</h2>\n<p>{}</p>\n", table.title, words)
                            : table_markup(table);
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

/// What failed, what the command found out, and then who leads.
std::string lead_markup(const Result& result) {
  const bool has_failed = result.ruling && result.ruling->failed();
  std::string markup;
  if (result.ruling && !result.sections.empty()) {
    // The ruling has chosen among the cells, by other rules than a comparison's.
    for (const Section& section : result.sections) markup += section_markup(section, has_failed);
    return markup + table_markup(result.ruling->table);
  }
  if (result.ruling) {
    markup = fmt::format(R"(<p id="ruling"{}>{}</p>{})", has_failed ? R"( class="failed")" : "",
                         (has_failed ? "Failed. " : "") + escape_markup(result.ruling->summary),
                         table_markup(result.ruling->table, "", 2, SIZE_MAX));
  }
  markup += failures_markup(result);
  for (const Section& section : result.sections) markup += section_markup(section, false);
  markup += "<div id=\"answer\">\n";
  for (const std::string& paragraph : answer_in_paragraphs(result))
    markup += "<p>" + escape_markup(paragraph) + "</p>\n";
  markup += "</div>\n";
  if (result.sections.empty()) markup += advice_markup(result);
  return markup + table_markup(choice_table(result));
}

std::string feel_markup(const Result& result) {
  const bool has_sweep =
      !result.cells.empty() && result.cells.front().sweep != result.cells.back().sweep;
  return table_markup(feel_table(result), feel_footnote, 2, has_sweep ? 12 : 60);
}

std::string tables_markup(const Result& result) {
  Table violations = violation_table(result);
  violations.title = "Properties";
  return table_or_else(violations, "Every property held in every run.") +
         table_markup(expectation_table(result)) + table_or_else(finding_table(result), "None.") +
         table_markup(flow_table(result)) + table_markup(group_table(result)) +
         table_markup(link_table(result)) + table_markup(worst_session_table(result));
}

}  // namespace

std::string flags_to_remake(const Result& result) {
  const Json transports = Json::parse(result.scenario).value("transports", Json::array());
  std::string chosen;
  bool all_ran = true;
  bool has_plugins = false;
  for (const Json& transport : transports) {
    const std::string name = transport.value("name", "");
    const bool ran = std::ranges::count(result.cells, name, &Cell::transport) > 0;
    if (ran) chosen += " --transport=" + shell_word(name);
    all_ran = all_ran && ran;
    has_plugins =
        has_plugins || (ran && (transport.contains("path") || transport.contains("command") ||
                                transport.value("type", "") == "program"));
  }
  return (all_ran ? "" : chosen) + (has_plugins ? " --allow-plugins" : "");
}

std::string to_html(const Result& result) {
  const Recipe recipe = result.recipe.value_or(
      Recipe{"squall run scenario.json" + flags_to_remake(result) + " --report report.html",
             result.scenario});
  const std::string caveat =
      result.partial ? "This run was interrupted; the command makes the whole." : recipe.caveat;
  return fmt::format(
      fmt::runtime(page_html), fmt::arg("title", escape_markup(title_of(result))),
      fmt::arg("lead", lead_markup(result) + table_markup(game_table(result)) +
                           table_markup(printed_table(result)) + table_markup(wire_table(result)) +
                           feel_markup(result)),
      fmt::arg("summary", to_html(summary_table(result))), fmt::arg("footnote", footnote(result)),
      fmt::arg("tables", tables_markup(result)), fmt::arg("command", lines_markup(recipe.command)),
      fmt::arg("caveat", escape_markup(caveat)),
      fmt::arg("scenario", lines_markup(pretty(Json::parse(recipe.scenario)))),
      fmt::arg("data", chart_data(result)), fmt::arg("style", page_css),
      fmt::arg("library", chart_js), fmt::arg("licence", lines_markup(std::string(chart_licence))),
      fmt::arg("script", fmt::format("{}{}{}{}{}{}", charts_js, figures_js, ladder_js, rollbacks_js,
                                     plots_js, page_js)));
}

}  // namespace squall::reports
