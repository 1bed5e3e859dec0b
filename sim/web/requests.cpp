#include "squall/sim/web/requests.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/render/render.hpp"
#include "squall/sim/base/platform.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/study/settings.hpp"
#include "squall/sim/experiments/tune/tune.hpp"
#include "squall/sim/fit/logs/file_kind.hpp"
#include "squall/sim/web/dials.hpp"
#include "squall/sim/web/replies.hpp"

namespace squall::sim::web {
namespace {

constexpr const char* scenario_file = "scenario.json";

/// The scenario, and the part of it that the page shows. A choice that is too large is the last.
struct Showing {
  explicit Showing(const Json& request) : study(load_study(scenario_file)) {
    for (const CellPlan& cell : study.cells) {
      if (points.empty() || points.back().front().point != cell.point) points.emplace_back();
      points.back().push_back(cell);
    }
    const auto choice = [&](const char* key, std::size_t count) {
      return std::min(request.value(key, count), count - 1);
    };
    point = choice("point", points.size());
    group = choice("group", points[point].front().scenario().groups.size());
    transport = choice("transport", points[point].size());
  }

  [[nodiscard]] const CellPlan& cell() const { return points[point][transport]; }
  [[nodiscard]] Dials dials() const { return {study, cell(), group}; }

  Study study;
  std::vector<std::vector<CellPlan>> points;
  std::size_t point = 0;
  std::size_t group = 0;
  std::size_t transport = 0;
};

Json serve_outline(const Json& request, const api::Control& /*control*/) {
  const Showing showing(request);
  check_tune_key(showing.study);
  Json outline{{"work", total_work(showing.study.cells)},
               {"runs", showing.study.first().runs},
               {"point", showing.point},
               {"group", showing.group},
               {"dials", showing.dials().list()}};
  for (const auto& cells : showing.points) outline["points"].push_back(cells[0].blank().point());
  for (const Group& group : showing.cell().scenario().groups)
    outline["groups"].push_back(group.name);
  for (const CellPlan& cell : showing.points[0])
    outline["transports"].push_back(cell.protocol().name);
  outline["command"] = "squall run " + shell_word(showing.study.source) + " --report report.html";
  return outline;
}

/// As a JSON Patch, so that the page can keep the text's comments and layout.
Json serve_edit(const Json& request, const api::Control& /*control*/) {
  Json before = parse_document(read_file(scenario_file, max_scenario_mib));
  fold_keys(before);
  Json after = before;
  apply_settings(after, request.contains("dial")
                            ? Showing(request).dials().move(request["dial"].get<std::string>(),
                                                            request["value"].get<double>())
                            : request["settings"].get<std::vector<std::string>>());
  return {{"patch", Json::diff(before, after)}};
}

Json serve_run(const Json& request, const api::Control& control) {
  Overrides overrides;
  if (request.contains("runs")) overrides.settings = {"runs=" + request["runs"].dump()};
  return reply_with_result(api::run(load_study(scenario_file, overrides), {}, control).result);
}

Json serve_scenes(const Json& request, const api::Control& control) {
  constexpr std::size_t most = 8;
  const Showing showing(request);
  const std::span cells(showing.points[showing.point]);
  return reply_with_scenes(
      api::scenes(cells.first(std::min(most, cells.size())), showing.group, control));
}

/// A goal is of the whole sweep, but a cause is of one point.
Json serve_explanation(const Json& request, const api::Control& control) {
  const Showing showing(request);
  Overrides overrides{.transports = {showing.cell().protocol().name}};
  for (const auto& [key, json] : showing.cell().point->pins)
    overrides.settings.push_back(fmt::format("{}={}", key, json));
  return reply_with_explanation(
      api::explain(load_study(scenario_file, overrides), overrides, control));
}

Json serve_tuning(const Json& request, const api::Control& control) {
  const Showing showing(request);
  const Scenario& scenario = showing.study.first();
  Overrides overrides{.transports = {showing.cell().protocol().name}};
  const auto has_goal = [&](const CellPlan& cell) {
    return cell.transport == showing.transport && !cell.expectations.empty();
  };
  if (scenario.rank_by.empty() && !scenario.game &&
      std::ranges::none_of(showing.study.cells, has_goal))
    overrides.settings = {"rank_by=within." + scenario.deadlines.back().label + ".share",
                          "expect=[]"};
  return reply_with_tuning(api::tune(load_study(scenario_file, overrides), overrides, {}, control),
                           showing.transport);
}

Json serve_kind(const Json& request, const api::Control& /*control*/) {
  const std::string name = request["file"].get<std::string>();
  const FileKind kind = kind_of(blaming(name, [&] { return read_file(name, max_log_mib); }));
  if (kind.kind == FileKind::capture)
    throw BadInput(
        fmt::format("{}: looks like {}; fitting one {}", name, kind.looks_like, needs_system));
  constexpr std::array names{"capture", "log", "scenario", "result", "other"};
  return {{"kind", names.at(kind.kind)}};
}

Json serve_fit(const Json& request, const api::Control& control) {
  const auto files = request["logs"].get<std::vector<std::string>>();
  const auto flag = [&](const char* name) {
    const std::string value = request["flags"].value(name, "");
    return value.empty() ? std::nullopt : std::optional(value);
  };
  LogOptions options{flag("time-column"), flag("rtt-column"), flag("time-unit"), flag("rtt-unit"),
                     flag("target")};
  if (const auto interval = flag("interval")) {
    Json written = *interval;
    Reading reading;
    Value::to_read(written, reading, "--interval").duration(options.interval.emplace(), 1us, 24h);
  }
  const auto file = [&](std::size_t place) {
    return api::FitRequest::File{files[place], read_file(files[place], max_log_mib)};
  };
  const api::FitAnswer answer = api::fit({files.size(), file, options}, control);
  return {{"scenario", answer.scenario}, {"text", answer.text}};
}

reports::Result whole_result(const Json& request) {
  std::vector<api::NamedResult> shards;
  for (const Json& file : request["results"])
    shards.push_back(api::load_result(file.get<std::string>()));
  return api::report(std::move(shards), {}).result;
}

Json serve_result(const Json& request, const api::Control& /*control*/) {
  return reply_with_result(whole_result(request));
}

Json serve_page(const Json& request, const api::Control& /*control*/) {
  return {{"page", reports::to_html(whole_result(request))}};
}

Json serve_comparison(const Json& /*request*/, const api::Control& /*control*/) {
  const api::NamedResult pinned = api::load_result("pinned.json");
  const api::NamedResult now = api::load_result("result.json");
  const auto is_same = [](const reports::Cell& a, const reports::Cell& b) {
    return a.label() == b.label();
  };
  reports::Ruling ruling;
  ruling.summary = "It has other transports or sweep points, so only its own figures are shown.";
  if (std::ranges::find_first_of(now.second.cells, pinned.second.cells, is_same) !=
      now.second.cells.end())
    ruling = api::report({now}, pinned).result.ruling.value_or(ruling);
  return reply_with_ruling(ruling, pinned.second);
}

}  // namespace

std::string serve(std::string_view request, const api::Control& control) {
  static const std::map<std::string, Json (*)(const Json&, const api::Control&)> servers{
      {"outline", serve_outline},
      {"edit", serve_edit},
      {"run", serve_run},
      {"scenes", serve_scenes},
      {"explain", serve_explanation},
      {"tune", serve_tuning},
      {"kind", serve_kind},
      {"fit", serve_fit},
      {"result", serve_result},
      {"page", serve_page},
      {"compare", serve_comparison}};
  Json reply;
  try {
    const Json asked = Json::parse(request);
    reply = servers.at(asked.at("ask").get<std::string>())(asked, control);
  } catch (const std::bad_alloc&) {
    reply = {{"error", "this needs more memory than a page may have; use the squall program"}};
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace squall::sim::web
