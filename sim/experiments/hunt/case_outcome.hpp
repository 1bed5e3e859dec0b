#pragma once

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {

using WallTime = std::chrono::steady_clock::time_point;

/// How far a run took one measure, such as a counter, on a scale of doublings.
struct Reach {
  std::uint32_t measure;  ///< A hash of its name.
  std::uint32_t level;
  auto operator<=>(const Reach&) const = default;
};

/// What a hunt learns from one case.
struct CaseOutcome {
  bool failed = false;
  std::uint64_t delivered = 0;
  std::vector<Reach> reaches{};
};

/// The measure of how long the last messages took, once the link had turned perfect.
inline constexpr std::uint32_t recovery_measure = 0;

/// Runs cases in turn, up to the first that fails. One that is interrupted, or is still running
/// when the time `ends`, has no outcome.
std::vector<CaseOutcome> try_cases(const HuntTarget& target, std::span<const CaseSeed> cases,
                                   WallTime ends);

}  // namespace squall::sim
