#include "squall/sim/logs/read_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "squall/sim/logs/file_kind.hpp"
#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/log_text.hpp"

namespace squall::sim {
namespace {

/// The most particular come first.
constexpr std::array<LogFormat, 5> log_formats{{
    {"irtt's results", is_irtt, read_irtt},
    {"a ping log", is_unix_ping, read_unix_ping},
    {"a Windows ping log", is_windows_ping, read_windows_ping},
    {"an fping log", is_fping, read_fping},
    {"columns of numbers, such as a latency log", is_columns, read_columns},
}};

Duration resolution_of(const ProbeLog& log) {
  for (const Duration step : {Duration(1ms), Duration(100us)}) {
    const auto is_multiple = [&](const Probe& probe) {
      return probe.is_lost() || probe.round_trip % step == 0s;
    };
    if (std::ranges::all_of(log.runs,
                            [&](const auto& run) { return std::ranges::all_of(run, is_multiple); }))
      return step;
  }
  return 0s;
}

}  // namespace

void remark_on_probe_size(ProbeLog& log, double bytes) {
  constexpr double most_in_one_packet = 1480;
  if (bytes <= most_in_one_packet) return;
  log.remarks.push_back(fmt::format(
      "The probes have {:.0f} bytes, so each crossed in fragments. A game's datagrams would be "
      "lost less often, and be faster. Ping with the default size.",
      bytes));
}

const LogFormat* log_format_of(std::string_view text) {
  const auto* format = std::ranges::find_if(log_formats, [&](const LogFormat& candidate) {
    return candidate.matches(text.substr(0, telling_bytes));
  });
  return format == log_formats.end() ? nullptr : format;
}

ProbeLog read_log(std::string_view bytes, const LogOptions& options) {
  if (bytes.size() > max_log_mib << 20U)
    throw BadInput(
        fmt::format("is over {} MiB, which is the limit; fit a part of it", max_log_mib));
  if (options.interval && (*options.interval <= 0s || *options.interval > 24h))
    throw BadInput("--interval: must be more than 0, and at most a day");
  const FileKind kind = kind_of(bytes);
  std::string storage;
  const std::string_view text = decoded_log(bytes, storage);
  // Naming a column overrules the look of the file.
  const LogFormat* format =
      kind.kind == FileKind::log || options.round_trip_column ? log_format_of(text) : nullptr;
  if (format == nullptr) {
    throw BadInput(kind.looks_like == "empty"
                       ? "is empty"
                       : "is not a latency log; it looks like " + kind.looks_like);
  }
  ProbeLog log = format->read(text, options);
  if (log.runs.empty()) throw BadInput("has no probes");
  log.resolution = resolution_of(log);
  return log;
}

}  // namespace squall::sim
