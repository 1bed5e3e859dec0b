#include "squall/sim/logs/read_log.hpp"

#include <algorithm>

#include "squall/sim/logs/file_kind.hpp"
#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/log_text.hpp"

namespace squall::sim {
namespace {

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

const LogFormat* log_format_of(std::string_view text) {
  // The most particular come first.
  for (const LogFormat* format : {&irtt_format, &hrping_format, &psping_format, &unix_ping_format,
                                  &windows_ping_format, &test_connection_format, &fping_format,
                                  &pingplotter_format, &hop_totals_format, &columns_format})
    if (format->matches(text.substr(0, telling_bytes))) return format;
  return nullptr;
}

ProbeLog read_log(std::string_view bytes, const LogOptions& options) {
  const FileKind kind = kind_of(bytes);
  if (kind.looks_like == "empty") throw BadInput("is empty");
  const std::string refusal = "is not a latency log; it looks like " + kind.looks_like;
  // Naming a column overrules the look of the file.
  if (kind.kind != FileKind::log && !options.round_trip_column) throw BadInput(refusal);
  std::string storage;
  const std::string_view text =
      blaming("cannot be read whole", [&] { return decoded_log(bytes, storage); });
  const LogFormat* format = log_format_of(text);
  if (format == nullptr) throw BadInput(refusal);
  ProbeLog log = format->read(text, options);
  if (log.runs.empty() && !log.totals) throw BadInput("has no probes");
  log.resolution = resolution_of(log);
  return log;
}

}  // namespace squall::sim
