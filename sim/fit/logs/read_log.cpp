#include "squall/sim/fit/logs/read_log.hpp"

#include <numeric>

#include "squall/sim/fit/logs/file_kind.hpp"
#include "squall/sim/fit/logs/log_text.hpp"

namespace squall::sim {
namespace {

Duration resolution_of(const ProbeLog& log) {
  std::int64_t step = Duration(1ms).count();
  for (const std::vector<Probe>& run : log.runs)
    for (const Probe& probe : run)
      step = std::gcd(step, probe.is_lost() ? 0 : probe.round_trip.count());
  if (Duration(step) == 1ms) return 1ms;
  return Duration(step) % 100us == 0s ? 100us : 0us;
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
