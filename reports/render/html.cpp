#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/render/chart_data.hpp"
#include "squall/reports/render/markup.hpp"
#include "squall/reports/render/page/assets.hpp"
#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/json.hpp"
#include "squall/reports/verdict/answer.hpp"

namespace squall::reports {
namespace {

std::string table_or_else(const Table& table, std::string_view words) {
  return table.rows.empty() ? fmt::format("<h2>{}</h2>\n<p>{}</p>\n", table.title, words)
                            : table_markup(table);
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
  markup += answer_markup(result);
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
      fmt::arg("script", fmt::format("{}{}{}{}{}{}{}", charts_js, figures_js, ladder_js,
                                     rollbacks_js, plots_js, tables_js, page_js)));
}

}  // namespace squall::reports
