// A log that numbers its probes shows loss, duplicates, reordering and restarts only by the
// numbers.
#pragma once

#include "squall/sim/fit/logs/send_times.hpp"

namespace squall::sim {

/// What one line says.
struct LogEntry {
  enum class Kind : std::uint8_t {
    probe,      ///< Its reply or, if `probe` is lost, that it has none so far.
    duplicate,  ///< A reply that the tool marks as such.
    unsent,     ///< A local error, which has no number.
    header,
    summary,
  };

  Kind kind;
  std::int64_t number = 0;    ///< In a summary, how many were sent.
  Probe probe{unstamped};     ///< In a summary, its round trip is how long all took, or 0.
  std::int64_t received = 0;  ///< In a summary.
  std::size_t host = 0;
  std::size_t unowned_line = 0;  ///< Of a loss that names no host.
  bool is_fragmented = false;
};

/// Sets the log's runs, ready for `settle_send_times`, and its counts of duplicates and reordering.
/// `first_number` is where the tool starts to count, if that is known.
void gather_numbered_probes(ProbeLog& log, std::span<const LogEntry> entries,
                            std::optional<std::int64_t> first_number);

}  // namespace squall::sim
