#pragma once

#include "squall/sim/fit/figures.hpp"
#include "squall/sim/fit/link_model.hpp"

namespace squall::sim {

/// A log, read for what a fit must give back.
struct Evidence {
  /// `source` must outlive it, and hold an answered probe.
  explicit Evidence(const ProbeLog& source);

  [[nodiscard]] double length_ms() const {
    return static_cast<double>(figures.sent) * as_ms(log.interval);
  }
  /// Probes `model` as the log did, over and over, until about so many probes are sent.
  [[nodiscard]] ProbeFigures probe(const LinkModel& model, std::size_t probes) const;
  [[nodiscard]] std::vector<Agreement> agreements_with(const ProbeFigures& fit) const {
    return agreements(figures, fit, log.interval, log.resolution);
  }

  const ProbeLog& log;
  OutageRule rule;
  Outages outages;
  ProbeFigures figures;
};

}  // namespace squall::sim
