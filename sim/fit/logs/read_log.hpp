#pragma once

#include <string_view>

#include "squall/sim/base/files.hpp"
#include "squall/sim/fit/logs/probe_log.hpp"

namespace squall::sim {

inline constexpr std::size_t max_log_mib = 1024;
/// Counts the probes that only a gap in the numbers implies, too.
inline constexpr std::size_t max_log_probes = 8'000'000;

/// What a log may leave unsaid. `LogSource::flags` tells which of these applied.
struct LogOptions {
  /// A header's name, or a number from 1.
  std::optional<std::string> time_column{}, round_trip_column{};
  /// "s", "ms", "us" or "ns".
  std::optional<std::string> time_unit{}, round_trip_unit{};
  std::optional<std::string> target{};
  std::optional<Duration> interval{};
};

/// Each can tell its own text from the start of it, and read it.
struct LogFormat {
  std::string_view looks_like;
  bool (*matches)(std::string_view start);
  ProbeLog (*read)(std::string_view text, const LogOptions& options);
};

extern const LogFormat irtt_format, unix_ping_format, windows_ping_format, fping_format,
    hrping_format, psping_format, test_connection_format, pingplotter_format, hop_totals_format,
    columns_format;

/// Null if the text is in none.
const LogFormat* log_format_of(std::string_view text);

/// Gives totals, or probes and no empty run. Throws `BadInput`, which does not name the file.
ProbeLog read_log(std::string_view bytes, const LogOptions& options);

}  // namespace squall::sim
