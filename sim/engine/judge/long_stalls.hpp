#pragma once

#include "squall/sim/scenario/per_client.hpp"

namespace squall::sim {

/// The stalls, at either end of a connection, that are long enough to have a part in a timeout.
class LongStalls {
 public:
  struct Stall {
    Time from;
    Time until;
  };

  /// `scenario` must outlive it.
  LongStalls(const Scenario& scenario, Duration shortest);

  /// In the order that they begin.
  [[nodiscard]] std::span<const Stall> of(std::uint32_t client) const {
    if (by_group_.empty()) return {};
    return by_group_[static_cast<std::size_t>(&group_with(scenario_, client) -
                                              scenario_.groups.data())];
  }

 private:
  const Scenario& scenario_;
  std::vector<std::vector<Stall>> by_group_;  ///< Empty if no group has any.
};

}  // namespace squall::sim
