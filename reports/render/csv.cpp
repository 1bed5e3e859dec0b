#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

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

Json row_of(const Cell& cell, const Result& result) {
  Json figures = describe(cell, result.deadlines);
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
  return row;
}

}  // namespace

std::string to_csv(const Result& result) {
  std::string header;
  std::string body;
  for (const Cell& cell : result.cells) {
    header.clear();
    const Json row = row_of(cell, result);
    for (const auto& [key, value] : row.items()) {
      const std::string separator = header.empty() ? "" : ",";
      header += separator + csv_field(key);
      body += separator + csv_field(value);
    }
    body += "\r\n";
  }
  return header + "\r\n" + body;
}

}  // namespace squall::reports
