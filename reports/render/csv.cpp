#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include <set>

#include "squall/reports/render/render.hpp"
#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/json.hpp"
#include "squall/reports/result/metric.hpp"

namespace squall::reports {
namespace {

/// RFC 4180's quoting, after an apostrophe where a spreadsheet would see a formula.
std::string csv_field(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number()) return value.dump();
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula =
      first != std::string::npos &&
      std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
  std::string field = is_formula ? "\"'" : "\"";
  for (const char each : text) field.append(each == '"' ? 2 : 1, each);
  return field + '"';
}

void flatten(const std::string& path, const Json& value, Json& row) {
  if (!value.is_object()) {
    row[path] = value;
    return;
  }
  for (const auto& [key, item] : value.items()) flatten(fmt::format("{}.{}", path, key), item, row);
}

void add_figures(const Json& figures, Json& row) {
  for (const char* key :
       {"within", "latency_ms", "messages", "wire", "sessions", "link", "competing", "delivered",
        "on_time", "round_trip_ms", "staleness_ms", "freezes", "interpolation_buffer_ms", "game",
        "figures", "scores", "broken"}) {
    if (figures.contains(key)) flatten(key, figures[key], row);
  }
}

/// The only flow of a cell or group has no row of its own, so its figures join that one.
void add_only_flow(const Json& figures, Json& row) {
  if (figures.contains("flows") && figures["flows"].size() == 1)
    add_figures(figures["flows"][0], row);
}

Json row_of(const Cell& cell, Json figures, const Result& result) {
  const Json whole = figures;
  Json row{{"transport", cell.transport}};
  row.update(figures["sweep"]);
  // Scripts may go by position, so newer columns come last.
  Json newer = Json::object();
  for (const char* key : {"lost", "late"}) {
    newer[std::string("messages.") + key] = figures["messages"][key];
    figures["messages"].erase(key);
  }
  Json newest = Json::object();
  for (const char* key : {"low", "high"}) {
    newest[std::string("sessions.") + key] = figures["sessions"][key];
    figures["sessions"].erase(key);
  }
  for (const char* key : {"up", "down"}) figures["wire"].erase(key);
  for (const char* key : {"runs", "within", "latency_ms", "messages", "wire", "sessions", "egress"})
    flatten(key, figures[key], row);
  std::string broken;
  for (const auto& [property, runs] : cell.tally.failed_runs)
    broken += (broken.empty() ? "" : " ") + property;
  std::string findings;
  for (const Finding& finding : cell.findings)
    findings += (findings.empty() ? "" : " ") + finding.id;
  row["broken_properties"] = broken;
  row["failed_expectations"] = std::ranges::count_if(
      demands_on(cell), [](const Demand& each) { return each.outcome != Demand::Outcome::met; });
  row["findings"] = findings;
  row.update(newer);
  row["disqualified"] = tell_flaws(flaws_of(cell));
  for (const char* key : {"link", "competing"}) {
    if (figures.contains(key)) flatten(key, figures[key], row);
  }
  if (const auto metric = Metric::named(result.rank_by)) {
    const Json* value = find_metric(figures, metric->path);
    row[metric->path] = value == nullptr ? Json() : *value;
  }
  row["untested"] = fmt::format("{}", fmt::join(cell.untested, ", "));
  row.update(newest);
  row.update({{"row", "cell"}, {"group", nullptr}, {"flow", nullptr}});
  add_only_flow(whole, row);
  add_figures(whole, row);
  return row;
}

void add_part_rows(const Json& cell, std::vector<Json>& rows) {
  const auto add = [&](const char* kind, const Json& group, const Json& flow, const Json& figures) {
    Json& row = rows.emplace_back(Json{{"transport", cell["transport"]},
                                       {"runs", cell["runs"]},
                                       {"row", kind},
                                       {"group", group},
                                       {"flow", flow}});
    row.update(cell["sweep"]);
    add_only_flow(figures, row);
    add_figures(figures, row);
  };
  const auto several = [](const Json& owner, const char* parts) {
    return owner.contains(parts) && owner[parts].size() > 1 ? owner[parts] : Json::array();
  };
  for (const Json& flow : several(cell, "flows")) add("flow", nullptr, flow["name"], flow);
  for (const Json& group : several(cell, "groups")) {
    add("group", group["name"], nullptr, group);
    for (const Json& flow : several(group, "flows"))
      add("group_flow", group["name"], flow["name"], flow);
  }
}

std::string csv_line(const std::vector<std::string>& columns, const auto& value_of) {
  std::string line;
  for (const std::string& column : columns)
    line += (&column == columns.data() ? "" : ",") + csv_field(value_of(column));
  return line + "\r\n";
}

}  // namespace

std::string to_csv(const Result& result) {
  std::vector<Json> rows;
  std::vector<Json> part_rows;
  for (const Cell& cell : result.cells) {
    const Json figures = describe(cell, result.deadlines);
    rows.push_back(row_of(cell, figures, result));
    add_part_rows(figures, part_rows);
  }
  std::ranges::move(part_rows, std::back_inserter(rows));
  std::vector<std::string> columns;
  std::set<std::string> known;
  for (const Json& row : rows) {
    for (const auto& item : row.items()) {
      if (known.insert(item.key()).second) columns.push_back(item.key());
    }
  }
  std::string text = csv_line(columns, [](const std::string& column) { return Json(column); });
  for (const Json& row : rows)
    text += csv_line(columns, [&](const std::string& column) { return row.value(column, Json()); });
  return text;
}

}  // namespace squall::reports
