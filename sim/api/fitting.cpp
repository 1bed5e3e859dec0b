#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/api/api.hpp"
#include "squall/sim/api/starter.hpp"
#include "squall/sim/experiments/study/replay.hpp"
#include "squall/sim/fit/fit_summary.hpp"
#include "squall/sim/fit/logs/file_kind.hpp"

namespace squall::sim::api {
namespace {

void fit_file(const FitRequest::File& file, const FitRequest& request, FittedParts& parts) {
  if (!file.bytes) {
    parts.captures.emplace_back(file.name, read_capture(file.name, request.port));
    return;
  }
  const FileKind kind = kind_of(*file.bytes);
  if (kind.kind == FileKind::capture)
    throw BadInput("is a capture, which cannot be read from a pipe; save it to a file");
  if (kind.kind == FileKind::scenario || kind.kind == FileKind::result) {
    throw BadInput(fmt::format("looks like {}, not a log or a capture; try: squall {} {}",
                               kind.looks_like, kind.kind == FileKind::scenario ? "run" : "report",
                               path_word(file.name)));
  }
  parts.logs.emplace_back(file.name, fit_log(read_log(*file.bytes, request.log)));
}

/// With several files, it is enough that one of them has a use for a flag.
void refuse_idle_flags(const LogOptions& options, const FittedParts& parts) {
  const auto check = [&](std::string_view flag, const auto& value, std::string_view use) {
    const auto takes_it = [&](const auto& log) { return log.second.source.flags.contains(flag); };
    if (value && std::ranges::none_of(parts.logs, takes_it))
      throw BadInput(fmt::format("{}: is for {}, and no file is one; leave it out", flag, use));
  };
  check("--target", options.target, "a log that names its hosts");
  check("--interval", options.interval, "a log of probes that has no times");
  check("--rtt-column", options.round_trip_column, "a log in columns");
  check("--rtt-unit", options.round_trip_unit, "a log in columns");
  check("--time-column", options.time_column, "a log in columns");
  check("--time-unit", options.time_unit, "a log in columns whose times are plain numbers");
}

std::string name_in_json(const std::filesystem::path& file) {
  return (file.has_root_path() ? file.filename() : file).generic_string();
}

Json parts_as_json(const FittedParts& parts) {
  Json json{{"logs", Json::array()}, {"captures", Json::array()}};
  for (const auto& [file, fit] : parts.logs)
    json["logs"].emplace_back(Json{{"file", name_in_json(file)}}).update(fit_as_json(fit));
  const auto way_as_json = [](const CapturedWay& way) {
    return Json{{"datagrams", way.datagrams}, {"bytes", way.bytes}};
  };
  for (const auto& [file, capture] : parts.captures) {
    json["captures"].push_back({{"file", name_in_json(file)},
                                {"up", way_as_json(capture.ways[up])},
                                {"down", way_as_json(capture.ways[down])},
                                {"remarks", capture.remarks}});
  }
  return json;
}

std::string parts_as_text(const FittedParts& parts) {
  std::string text;
  for (const auto& [file, fit] : parts.logs)
    text += fmt::format("{}: {}\n", reports::printable(file), fit_as_text(fit));
  if (!parts.logs.empty()) text += fmt::format("{}\n", what_logs_cannot_know);
  for (const auto& [file, capture] : parts.captures) {
    text += fmt::format("{}: client {}, server {}; {} long\n{}", reports::printable(file),
                        capture.client, capture.server, spell_roughly(as_ms(capture.length)),
                        compare_flows(capture));
    for (const std::string& remark : capture.remarks) text += as_bullet(remark);
    text += "\n";
  }
  return text;
}

}  // namespace

FitAnswer fit(const FitRequest& request, const Control& control) {
  const StopWhen stop(control.should_stop);
  FittedParts parts;
  for (std::size_t place = 0; place < request.count; ++place) {
    const FitRequest::File file = request.file(place);
    blaming(file.name, [&] { fit_file(file, request, parts); });
  }
  refuse_idle_flags(request.log, parts);
  if (request.port && parts.captures.empty())
    throw BadInput("--port: picks a conversation in a capture, but no file is one");
  const FittedScenario scenario = blaming("the fitted scenario", [&] {
    return write_fitted_scenario(parts, parse_document(starter_scenario));
  });
  if (interrupted()) throw Interrupted();

  Json json = parts_as_json(parts);
  json["remarks"] = scenario.remarks;
  std::string text = parts_as_text(parts);
  for (const std::string& remark : scenario.remarks) text += as_bullet(remark);
  const auto misses = [](const auto& log) { return !log.second.misses.empty(); };
  return {scenario.text, text, reports::pretty(json), std::ranges::any_of(parts.logs, misses)};
}

}  // namespace squall::sim::api
