// A run of many clients, made as several simulations of a few each, whose state fits the
// processor's cache. They may be on several threads. How it is cut never shows in its tally.
#pragma once

#include <mutex>

#include "squall/sim/engine/simulation.hpp"

namespace squall::sim {

/// For clients that cannot affect each other. Nothing if they can, or if the tally might not be
/// that of running them together.
std::optional<reports::Tally> run_apart(const RunSpec& spec, const Hooks& hooks);

/// For a crowd that shares only the egress. Nothing for any other.
std::optional<reports::Tally> run_behind_egress(const RunSpec& spec, const Hooks& hooks);

/// So many clients each, but for the last.
std::vector<ClientRange> cut_into_parts(std::uint32_t clients, std::uint32_t each);

/// Adds up the parts, as they end on any thread.
class PartTallies {
 public:
  /// False from the first one on that may have fared otherwise beside the rest.
  bool add(Simulation& ended);
  [[nodiscard]] bool are_independent() const { return are_independent_; }
  reports::Tally& sum() { return sum_; }

 private:
  std::mutex mutex_;
  reports::Tally sum_;
  std::uint64_t held_bytes_ = 0;
  bool are_independent_ = true;
};

}  // namespace squall::sim
