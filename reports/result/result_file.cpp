#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/audit.hpp"
#include "squall/reports/result/json_members.hpp"
#include "squall/reports/result/metric.hpp"
#include "squall/reports/result/migration.hpp"

namespace squall::reports {
namespace {

Json halves(Wide value) {
  return {static_cast<std::uint64_t>(value >> 64U), static_cast<std::uint64_t>(value)};
}
Wide joined(const Json& halves) {
  return Wide{halves.at(0).get<std::uint64_t>()} << 64U | halves.at(1).get<std::uint64_t>();
}

void require(bool condition, const char* what) {
  if (!condition) throw BadInput(fmt::format("is damaged: {}", what));
}

std::optional<double> number_at(const Json& object, const char* key) {
  const Json value = object.value(key, Json());
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

Cell read_cell(Json& json, const Json& scenario) {
  Cell cell;
  migrate(json, scenario, cell);
  json.at("transport").get_to(cell.transport);
  for (const auto& [key, value] : json.at("sweep").items())
    cell.sweep.push_back({key, value.dump()});
  for (const Json& flow : json.at("flows")) {
    if (flow.contains("deadline")) cell.flow_deadlines[cell.flow_names.size()] = flow["deadline"];
    cell.flow_names.push_back(flow.at("name"));
  }
  if (json.contains("libraries")) json["libraries"].get_to(cell.libraries);
  if (json.contains("marks")) json["marks"].get_to(cell.marks);
  read_member(json, "sampling", cell.sampling);
  if (json.contains("untested")) json["untested"].get_to(cell.untested);
  for (const Json& group : json.at("groups")) cell.group_names.push_back(group.at("name"));
  const double duration_ms = json.at("duration_ms");
  require(duration_ms > 0 && duration_ms < 1e12, "a duration is out of range");
  cell.duration_ns = std::llround(duration_ms * 1e6);
  json.at("clients").get_to(cell.clients);
  json.at("tally").get_to(cell.tally);
  json.at("findings").get_to(cell.findings);
  for (const Json& item : json.at("expectations")) {
    cell.expectations.push_back({item.at("metric"), number_at(item, "min"), number_at(item, "max"),
                                 number_at(item, "value"), item.at("passed")});
  }
  return cell;
}

}  // namespace

void to_json(Json& json, const Spread& spread) {
  json = {spread.runs, spread.sum, halves(spread.squares)};
}

void from_json(const Json& json, Spread& spread) {
  spread = {json.at(0), json.at(1), joined(json.at(2))};
}

void to_json(Json& json, const Feel::Squares& squares) { json = halves(squares.sum); }

void from_json(const Json& json, Feel::Squares& squares) { squares.sum = joined(json); }

/// The buckets in use go as pairs: the step from the one before, and the count.
void to_json(Json& json, const Histogram& histogram) {
  if (histogram.total == 0) return;
  std::vector<std::uint64_t> pairs;
  std::uint64_t previous = 0;
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    if (histogram.counts[i] == 0) continue;
    pairs.insert(pairs.end(), {histogram.first + i - previous, histogram.counts[i]});
    previous = histogram.first + i;
  }
  json = {{"min", histogram.min},
          {"max", histogram.max},
          {"sum", halves(histogram.sum)},
          {"buckets", pairs}};
}

void from_json(const Json& json, Histogram& histogram) {
  if (json.is_null()) return;
  json.at("min").get_to(histogram.min);
  json.at("max").get_to(histogram.max);
  histogram.sum = joined(json.at("sum"));
  const std::vector<std::uint64_t> pairs = json.at("buckets");
  std::uint32_t bucket = 0;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    require(pairs[i] < Histogram::bucket_limit - bucket, "a latency is out of range");
    bucket += static_cast<std::uint32_t>(pairs[i]);
    histogram.cover(bucket);
    histogram.counts[bucket - histogram.first] += pairs[i + 1];
    histogram.total += pairs[i + 1];
  }
}

std::string to_json(const Result& result) {
  Json file{{"format", result_format}, {"name", result.name}};
  if (result.partial) file["partial"] = true;
  if (result.shard) file["shard"] = *result.shard;
  file["scenario"] = Json::parse(result.scenario);
  file["deadlines"] = result.deadlines;
  if (!result.rank_by.empty()) file["rank_by"] = result.rank_by;
  Json& cells = file["cells"] = Json::array();
  for (const Cell& cell : result.cells) {
    Json& written = cells.emplace_back(describe(cell, result.deadlines));
    if (!cell.marks.empty()) written["marks"] = cell.marks;
    write_member(written, "sampling", cell.sampling);
    written["tally"] = cell.tally;
    if (cell.has_estimates) drop_estimates(written);
  }
  return pretty(file);
}

Result result_from_json(const Json& file) try {
  if (!file.contains("cells"))
    throw BadInput("is not a result: it has no \"cells\"; write one with squall run --json");
  if (!file.contains("format") && !file["cells"].empty() &&
      file["cells"].front().contains("remedies"))
    throw BadInput("is from squall explain, and not a result; write one with squall run --json");
  if (file.at("format") != result_format) {
    throw BadInput(fmt::format("format: {} is not known; this Squall reads {}",
                               file["format"].dump(), result_format));
  }
  Result result;
  file.at("name").get_to(result.name);
  result.scenario = file.at("scenario").dump();
  result.rank_by = file.value("rank_by", "");
  require(result.rank_by.empty() || Metric::named(result.rank_by), "its rank_by is no figure");
  result.partial = file.value("partial", false);
  if (file.contains("shard")) result.shard = file["shard"].get<Shard>();
  file.at("deadlines").get_to(result.deadlines);
  require(!result.deadlines.empty(), "it has no deadlines");
  for (Json written : file["cells"]) {
    const Cell& cell = result.cells.emplace_back(read_cell(written, file["scenario"]));
    try {
      audit(cell, result.deadlines, written);
    } catch (const BadInput& error) {
      throw BadInput(
          fmt::format("is damaged or edited: cells.{}: {}", result.cells.size() - 1, error.what()));
    }
  }
  require(std::ranges::all_of(
              result.cells,
              [&](const Cell& cell) { return cell.sweep.size() == result.cells[0].sweep.size(); }),
          "its cells are of different sweeps");
  return result;
} catch (const Json::exception& error) {
  throw BadInput(fmt::format("is damaged: {}", error.what()));
}

std::string to_json(const Tally& tally) {
  return Json(tally).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Tally tally_from_json(std::string_view text) { return Json::parse(text).get<Tally>(); }

}  // namespace squall::reports
