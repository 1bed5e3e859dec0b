// Each format can tell its own text from the start of it, and read it. `read_log` picks one.
#pragma once

#include "squall/sim/logs/read_log.hpp"

namespace squall::sim {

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

}  // namespace squall::sim
