#pragma once

#include "squall/sim/search/cases.hpp"
#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {

/// How far a run took one measure, such as a counter, on a scale of doublings.
struct Reach {
  std::uint32_t measure;  ///< A hash of its name.
  std::uint32_t level;
  auto operator<=>(const Reach&) const = default;
};

/// What a hunt learns from one case.
struct Trail {
  bool failed = false;
  std::uint64_t delivered = 0;
  std::vector<Reach> reaches{};
};

/// The measure of how long the last messages took, once the link had turned perfect.
inline constexpr std::uint32_t recovery_measure = 0;

/// Runs cases in turn, up to the first that fails. One that is interrupted, or is still running
/// when the time `ends`, has no trail.
std::vector<Trail> try_cases(const Quarry& quarry, std::span<const Genes> cases,
                             TimeLimit::Moment ends);

}  // namespace squall::sim
