#pragma once

#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim {

/// A reader puts this in `Probe::sent` where the log has no time.
inline constexpr Time unstamped = never;
/// Probes further apart than this, and than ten intervals, belong to different runs.
inline constexpr Duration shortest_pause = 5s;

/// Throws `BadInput` if a log may not have so many probes.
void require_room_for(std::size_t probes);

struct Pacing {
  std::optional<Duration> summarised{};  ///< The interval that follows from the log's summaries.
  bool is_steady = false;                ///< The tool sends on a timer, whatever comes back.
  Duration usual = 1s;
};

/// Takes runs whose probes are `unstamped` or on the log's own clock. Splits them at pauses, gives
/// each probe a time from the start of its run, and sets the log's interval.
void settle_send_times(ProbeLog& log, const LogOptions& options, const Pacing& pacing = {});

}  // namespace squall::sim
