// Each format can tell its own text from the start of it, and read it. `read_log` picks one.
#pragma once

#include "squall/sim/logs/read_log.hpp"

namespace squall::sim {

/// The pings that number their probes: those of iputils, BSD and BusyBox.
bool is_unix_ping(std::string_view start);
ProbeLog read_unix_ping(std::string_view text, const LogOptions& options);

bool is_windows_ping(std::string_view start);
ProbeLog read_windows_ping(std::string_view text, const LogOptions& options);

bool is_fping(std::string_view start);
ProbeLog read_fping(std::string_view text, const LogOptions& options);

bool is_irtt(std::string_view start);
ProbeLog read_irtt(std::string_view text, const LogOptions& options);

bool is_columns(std::string_view start);
ProbeLog read_columns(std::string_view text, const LogOptions& options);

struct LogFormat {
  std::string_view looks_like;
  bool (*matches)(std::string_view start);
  ProbeLog (*read)(std::string_view text, const LogOptions& options);
};

/// Null if the text is in none.
const LogFormat* log_format_of(std::string_view text);

/// Adds a remark if probes of so many bytes were too large for one packet.
void remark_on_probe_size(ProbeLog& log, double bytes);

}  // namespace squall::sim
