#pragma once

#include "squall/sim/fit/sample.hpp"

namespace squall::sim {

/// How fast a log's delay changes: what becomes `varies_over`.
struct Pace {
  enum class Source : std::uint8_t {
    measured,
    too_fast_to_see,  ///< One probe says nothing of the next.
    too_slow_to_see,  ///< The log holds too few changes.
  };
  double ms = 0;
  Source source = Source::measured;
};

/// From the autocorrelation of the round trips' ranks, which spikes do not sway. Lost probes are
/// left out. `sample` holds the round trips of the others.
Pace estimate_pace(const ProbeRuns& runs, const SortedSample& sample, Duration interval);

}  // namespace squall::sim
