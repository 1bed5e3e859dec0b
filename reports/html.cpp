#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "squall/reports/json_members.hpp"
#include "squall/reports/page/assets.hpp"
#include "squall/reports/render.hpp"
#include "squall/reports/tables.hpp"

namespace squall::reports {
namespace {

double thousandths(double value) { return std::round(value * 1e3) / 1e3; }

/// Pairs of a latency and the percentage of the messages sent that were no later.
Json distribution_of(const Traffic& traffic) {
  constexpr std::size_t buckets_per_point = 4;
  const Histogram& latency = traffic.latency;
  Json points = Json::array();
  std::uint64_t seen = 0;
  std::uint64_t plotted = 0;
  for (std::size_t i = 0; i < latency.counts.size(); ++i) {
    if (seen == 0 && latency.counts[i] > 0) points.push_back({thousandths(latency.value_at(i)), 0});
    seen += latency.counts[i];
    if ((i + 1) % buckets_per_point != 0 || seen == std::exchange(plotted, seen)) continue;
    points.push_back(
        {thousandths(latency.value_at(i)), thousandths(100 * ratio(seen, traffic.messages.sent))});
  }
  return points;
}

Json chart_data_of(const Cell& cell, const Result& result) {
  const Json figures = describe(cell, result.deadlines);
  Json data{{"transport", cell.transport},
            {"sweep", Json::array()},
            {"point", cell.point()},
            {"within", figures["within"]},
            {"p99", figures["latency_ms"]["p99"]},
            {"kbit", cell.kbit_per_second()},
            {"distribution", distribution_of(cell.tally.all)}};
  for (const Setting& setting : cell.sweep)
    data["sweep"].push_back({{"key", setting.key}, {"text", setting.text()}});
  const double seconds = static_cast<double>(cell.duration_ns) / 1e9 / Slice::count;
  for (const Slice& slice : cell.tally.slices) {
    Json& slices = data["slices"];
    slices.push_back(
        {{"time", thousandths(seconds * (static_cast<double>(slices.size()) + 0.5))},
         {"latency", slice.delivered == 0
                         ? Json()
                         : Json(thousandths(ratio(slice.latency_us, slice.delivered) / 1e3))},
         {"queue", thousandths(ratio(slice.backlog, cell.tally.runs * cell.clients))},
         {"egress", thousandths(ratio(slice.server_bytes, cell.tally.runs) * 8 / 1e3 / seconds)}});
  }
  return data;
}

/// JSON that cannot end the script element it sits in.
std::string chart_data(const Result& result) {
  Json data{{"deadlines", result.deadlines}, {"cells", Json::array()}, {"ladder", result.ladder}};
  for (const Cell& cell : result.cells) data["cells"].push_back(chart_data_of(cell, result));
  std::string text;
  for (const char each : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += each == '<' ? "\\u003c" : std::string(1, each);
  }
  return text;
}

std::string section(const Table& table, std::string_view when_empty = "") {
  if (table.rows.empty())
    return when_empty.empty() ? ""
                              : fmt::format("<h2>{}</h2>\n<p>{}</p>\n", table.title, when_empty);
  constexpr std::size_t longest_open = 24;
  return fmt::format("<details{}><summary><h2>{}</h2> <span>{} {}</span></summary>\n{}</details>\n",
                     table.rows.size() > longest_open ? "" : " open", table.title,
                     table.rows.size(), table.rows.size() == 1 ? "row" : "rows", to_html(table));
}

std::string ruling_markup(const Result& result) {
  if (!result.ruling) return "";
  return fmt::format(R"(<p id="ruling"{}>{}</p>{})",
                     result.ruling->failed() ? R"( class="failed")" : "",
                     escape_markup(result.ruling->summary), section(result.ruling->table));
}

std::string command_for(const Result& result) {
  const Json transports = Json::parse(result.scenario).value("transports", Json::array());
  std::string chosen;
  bool all_ran = true;
  bool has_plugins = false;
  for (const Json& transport : transports) {
    const std::string name = transport.value("name", "");
    const bool ran = std::ranges::count(result.cells, name, &Cell::transport) > 0;
    if (ran) chosen += " --transport=" + shell_word(name);
    all_ran = all_ran && ran;
    has_plugins = has_plugins || (ran && transport.value("type", "") == "plugin");
  }
  return fmt::format("squall run scenario.json{}{} --report report.html", all_ran ? "" : chosen,
                     has_plugins ? " --allow-plugins" : "");
}

std::string scenario_markup(const Result& result) {
  std::string markup;
  std::istringstream lines(pretty(Json::parse(result.scenario)));
  for (std::string line; std::getline(lines, line);) markup += escape_markup(line) + "\n";
  return markup;
}

}  // namespace

std::string to_html(const Result& result) {
  Table violations = violation_table(result);
  violations.title = "Properties";
  const std::string tables = section(violations, "Every property held in every run.") +
                             section(expectation_table(result)) +
                             section(finding_table(result), "None.") + section(flow_table(result)) +
                             section(group_table(result)) + section(link_table(result)) +
                             section(worst_session_table(result));
  return fmt::format(
      fmt::runtime(page_html), fmt::arg("title", escape_markup(title_of(result))),
      fmt::arg("ruling", ruling_markup(result)), fmt::arg("answer", escape_markup(answer(result))),
      fmt::arg("summary", to_html(summary_table(result))), fmt::arg("footnote", footnote(result)),
      fmt::arg("tables", tables), fmt::arg("command", escape_markup(command_for(result))),
      fmt::arg("scenario", scenario_markup(result)), fmt::arg("data", chart_data(result)),
      fmt::arg("style", page_css), fmt::arg("library", chart_js), fmt::arg("script", page_js));
}

}  // namespace squall::reports
