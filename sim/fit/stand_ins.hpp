// Where a log does not show a probe's round trip, the fit needs something in its place.
#pragma once

#include "squall/sim/fit/sample.hpp"

namespace squall::sim {

/// Independent probes that have the log's totals. Their round trips above the best follow the
/// Weibull curve that has its mean and its deviation, or else its worst.
ProbeLog probes_for_totals(const ProbeLog& log);

/// A tool that soon stops waiting cannot tell a spike of delay from an outage. Where that matters,
/// its timeouts become replies that only just missed it. Gives how many did.
std::uint64_t answer_doubtful_timeouts(ProbeLog& log);

}  // namespace squall::sim
