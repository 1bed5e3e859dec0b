#pragma once

#include "squall/sim/fit/outage_finder.hpp"

namespace squall::sim {

/// Outages of one kind, in a stretch as long as the log.
struct OutageFigures {
  double count = 0;
  double total_ms = 0;
  double longest_ms = 0;
};

/// What probes show of a network: those of a log, or those sent through its fit.
struct ProbeFigures {
  /// `logs` is how many times as long as the log the runs are.
  static ProbeFigures of(const ProbeRuns& runs, const Outages& outages, double logs = 1);
  [[nodiscard]] double loss() const {
    return static_cast<double>(lost) / static_cast<double>(sent);
  }

  std::uint64_t sent = 0;
  std::uint64_t lost = 0;
  SortedSample round_trips;
  OutageFigures dropped;
  OutageFigures held;
};

/// One figure of a fit, against the log's.
struct Agreement {
  [[nodiscard]] double in_tolerances() const { return std::abs(fit - log) / tolerance; }
  [[nodiscard]] bool holds() const { return in_tolerances() <= 1; }

  const char* figure;
  double log;
  double fit;
  double tolerance;
  bool is_of_outages = false;
};

/// The figures that a fit is held to. The last two arguments are the log's.
std::vector<Agreement> agreements(const ProbeFigures& log, const ProbeFigures& fit,
                                  Duration interval, Duration resolution);

}  // namespace squall::sim
