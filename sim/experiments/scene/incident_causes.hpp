#pragma once

#include <map>

#include "squall/sim/experiments/scene/scene.hpp"
#include "squall/sim/transports/happening.hpp"

namespace squall::sim {

/// Keeps the fates of the datagrams that one player depends on, to say what led up to an incident.
class IncidentCauses {
 public:
  /// What the player watches comes in `direction`.
  IncidentCauses(const Scenario& scenario, std::uint32_t client, Direction direction);

  void observe(const Happening& happening);
  [[nodiscard]] std::string tell(const Incident& incident) const;

 private:
  struct Trip {
    Time arrives;
    Drop drop;
    std::uint32_t client;
    Direction direction;
  };
  [[nodiscard]] bool brings_news(const Trip& trip) const;
  [[nodiscard]] std::string way_of(const Trip& trip) const;

  const Scenario& scenario_;
  std::uint32_t client_;
  Direction direction_;
  bool waits_for_all_;
  std::multimap<Time, Trip> trips_;  ///< By when each was sent.
};

}  // namespace squall::sim
