#include "squall/sim/scenario/round.hpp"

#include <cmath>

#include "squall/sim/base/stratified.hpp"

namespace squall::sim {

/// A place depends on no other client, so those that run apart keep their order.
std::vector<std::uint32_t> round_of(const RunSpec& spec) {
  std::vector<std::pair<double, std::uint32_t>> places;
  std::uint32_t first = 0;
  for (const Group& group : spec.scenario.groups) {
    const double turn = Stratified(spec.seed).named("round").numbered(first).uniform();
    const std::uint32_t end = std::min(first + group.count, spec.clients.end);
    for (std::uint32_t client = std::max(first, spec.clients.begin); client < end; ++client) {
      const double place = turn + static_cast<double>(client - first) / group.count;
      places.emplace_back(place - std::floor(place), client);
    }
    first += group.count;
  }
  std::ranges::sort(places);
  std::vector<std::uint32_t> round(places.size());
  std::ranges::transform(places, round.begin(), [](const auto& each) { return each.second; });
  return round;
}

}  // namespace squall::sim
