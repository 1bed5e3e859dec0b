#pragma once

#include "squall/sim/fit/fit.hpp"

namespace squall::sim {

/// A log beside its fit, for a terminal.
std::string fit_as_text(const LogFit& fit);
/// The same for programs.
Json fit_as_json(const LogFit& fit);

/// Breaks a sentence into lines that a terminal holds, as an item of a list.
std::string as_bullet(std::string_view sentence);

inline constexpr std::string_view what_logs_cannot_know = R"(What a log of probes cannot know:
- Capacity, and the queues that build under load. The link has no rate; add one to see them.
- Which direction was slow or lost a probe. Each gets half, unless the log tells them apart.
- Anything shorter than its interval. A lone loss is taken for one datagram, never for an outage.
- Whether the network treats your UDP as it treats ICMP, or the probes that were used.
- Other hours, days and places.
)";

}  // namespace squall::sim
