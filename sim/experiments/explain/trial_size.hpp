#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

struct Seeds {
  bool operator==(const Seeds&) const = default;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// How much of a scenario is run to try a variant.
struct TrialSize {
  /// The smallest that is worth so many of the scenario's runs, and still holds all that it has:
  /// each group, and if it `may_be_shorter`, the start of each thing that comes at a set time.
  static TrialSize worth(double runs, const Scenario& scenario, bool may_be_shorter);

  [[nodiscard]] bool is_whole() const { return !clients && !duration; }
  [[nodiscard]] double runs_of(const Scenario& scenario) const;
  /// The egress shrinks with the clients.
  [[nodiscard]] Scenario applied_to(Scenario scenario) const;
  bool operator==(const TrialSize&) const = default;

  Seeds seeds;
  std::optional<std::uint32_t> clients{};  ///< About so many.
  std::optional<Duration> duration{};
};

}  // namespace squall::sim
