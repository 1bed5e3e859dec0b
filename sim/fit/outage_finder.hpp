#pragma once

#include "squall/sim/fit/sample.hpp"

namespace squall::sim {

/// What counts as an outage. A log and its fit are read by the log's rule.
struct OutageRule {
  static OutageRule of(const ProbeLog& log);

  Duration interval{};
  std::size_t least_lost = 2;  ///< Fewer losses in a row than this may be chance.
  Duration usual{};            ///< A round trip that met no trouble.
  Duration least_held{};
};

/// Probes, parted into outages and calm.
struct Outages {
  std::vector<double> dropped_ms;  ///< The length of each, longest first.
  std::vector<double> held_ms;     ///< Likewise.
  std::vector<bool> was_held;      ///< For each probe of each run in turn.
  std::uint64_t lost_in_outages = 0;
};

Outages find_outages(const ProbeRuns& runs, const OutageRule& rule);

}  // namespace squall::sim
