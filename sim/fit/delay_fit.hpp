#pragma once

#include "squall/sim/fit/evidence.hpp"
#include "squall/sim/fit/pace.hpp"

namespace squall::sim {

struct DelayFit {
  LinkModel model;  ///< With a delay and nothing else.
  Pace pace;        ///< The log's. The model is slower where only that gives the log's spread.
  double highest_ms = 0;  ///< Round trips above this were taken for this.
};

/// The delay of the probes that no outage held.
DelayFit fit_delay(const Evidence& evidence);

}  // namespace squall::sim
