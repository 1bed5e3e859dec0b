#include "squall/sim/scenario/timetable.hpp"

#include "squall/sim/base/units.hpp"

namespace squall::sim {

std::vector<std::string> begins_from(const Scenario& scenario, Time time) {
  std::set<std::pair<Time, std::string>> found;
  const auto note = [&](const char* name, const Period& period) {
    if (period.at >= time) found.emplace(period.at, name);
  };
  for (const Period& stall : scenario.server.computer.stalls) note("server's stall", stall);
  for (const Group& group : scenario.groups) {
    for (const Period& stall : group.computer.stalls) note("client's stall", stall);
    for (const Path& path : group.link) {
      for (const Phase& phase : path.timeline) note("timeline phase", phase.period);
      for (const Competitor& each : path.competing) note("competing flow", each.period);
    }
  }
  std::vector<std::string> words;
  words.reserve(found.size());
  for (const auto& [at, name] : found) words.push_back(name + " at " + spell(at));
  return words;
}

}  // namespace squall::sim
