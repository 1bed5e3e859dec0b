#include "squall/sim/engine/judge/long_stalls.hpp"

#include <algorithm>

namespace squall::sim {
namespace {

/// Those that touch or overlap are one. None lasts beyond `end`.
std::vector<LongStalls::Stall> long_stalls_of(const Computer& computer, Time end,
                                              Duration shortest) {
  std::vector<LongStalls::Stall> stalls;
  Time last_ran{};
  for (Time now{}; now < end;) {
    Time stalled_until = now;
    Time next_change = end;
    for (const Period& period : computer.stalls) {
      const auto [holds, changes] = period.state_at(now);
      if (holds) stalled_until = std::max(stalled_until, std::min(changes, end));
      next_change = std::min(next_change, changes);
    }
    if (stalled_until == now) {
      last_ran = now = next_change;
      continue;
    }
    now = stalled_until;
    if (now - last_ran < shortest) continue;
    if (!stalls.empty() && stalls.back().from == last_ran) stalls.pop_back();
    stalls.push_back({last_ran, now});
  }
  return stalls;
}

}  // namespace

LongStalls::LongStalls(const Scenario& scenario, Duration shortest) : scenario_(scenario) {
  const Time end = scenario.drain_ends();
  if (shortest > end) return;
  const std::vector<Stall> servers = long_stalls_of(scenario.server.computer, end, shortest);
  for (const Group& group : scenario.groups) {
    std::ranges::merge(servers, long_stalls_of(group.computer, end, shortest),
                       std::back_inserter(by_group_.emplace_back()), {}, &Stall::from,
                       &Stall::from);
  }
  if (std::ranges::all_of(by_group_, [](const auto& stalls) { return stalls.empty(); }))
    by_group_.clear();
}

}  // namespace squall::sim
