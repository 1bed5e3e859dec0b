#include "squall/sim/scenario/marks.hpp"

#include <map>
#include <set>

namespace squall::sim {
namespace {

/// Gathers marks, and gives one that every group has to all of them at once.
class MarkList {
 public:
  explicit MarkList(const Scenario& scenario) : scenario_(scenario) {}

  void add(const std::string& label, const Period& period, std::size_t group) {
    if (period.at >= scenario_.duration) return;
    const Time end = period.at + std::min(period.length, scenario_.duration - period.at);
    groups_[{false, period.at, end, period.every, label}].insert(group);
  }
  void add_random(const std::string& label, std::size_t group) {
    groups_[{true, 0ns, 0ns, never, label}].insert(group);
  }

  [[nodiscard]] std::vector<reports::Mark> marks() const {
    std::vector<reports::Mark> marks;
    for (const auto& [key, groups] : groups_) {
      const auto& [at_random, begin, end, every, label] = key;
      reports::Mark mark{label, {}, begin.count(), end.count()};
      if (every != never) mark.every_ns = every.count();
      if (at_random) mark.at_random = true;
      if (groups.size() == scenario_.groups.size()) {
        marks.push_back(mark);
        continue;
      }
      for (const std::size_t group : groups) marks.emplace_back(mark).group = group;
    }
    return marks;
  }

 private:
  const Scenario& scenario_;
  std::map<std::tuple<bool, Time, Time, Duration, std::string>, std::set<std::size_t>> groups_;
};

const char* label_of(const Patch& patch) {
  if (patch.loss && patch.loss->when_good == 1) return "outage";
  if (patch.loss) return "loss changes";
  if (patch.capacity) return "rate changes";
  return patch.delay ? "delay changes" : "link changes";
}

/// The times of the first phase, less those in which a later one sets the condition that it is
/// named for.
std::vector<Period> while_in_force(std::span<const Phase> phases) {
  const auto end_of = [](const Period& each) {
    return each.length == never ? never : each.at + each.length;
  };
  const Patch& own = phases[0].patch;
  std::vector<Period> parts{phases[0].period};
  for (const auto& [later, patch] : phases.subspan(1)) {
    const bool undoes = (own.loss && patch.loss) || (!own.loss && own.capacity && patch.capacity) ||
                        (!own.loss && !own.capacity && own.delay && patch.delay);
    if (!undoes || later.every != never || phases[0].period.every != never) continue;
    for (const Period& part : std::exchange(parts, {})) {
      const Time again = std::max(part.at, end_of(later));
      if (part.at < later.at)
        parts.push_back({part.at, std::min(end_of(part), later.at) - part.at});
      if (again < end_of(part))
        parts.push_back({again, part.length == never ? never : end_of(part) - again});
    }
  }
  return parts;
}

void mark_path(MarkList& list, const Path& path, std::size_t group) {
  for (std::size_t i = 0; i < path.timeline.size(); ++i) {
    for (const Period& period : while_in_force(std::span(path.timeline).subspan(i)))
      list.add(label_of(path.timeline[i].patch), period, group);
  }
  for (const Competitor& competitor : path.competing) {
    // One that never stops would only shade the whole chart.
    if (competitor.period.at > 0ns || competitor.period.length != never)
      list.add("competing flow", competitor.period, group);
  }
  if (!path.outages.empty()) list.add_random("outages", group);
  if (path.spells) list.add_random("bad spells", group);
}

}  // namespace

std::vector<reports::Mark> marks_of(const Scenario& scenario, const Protocol& protocol) {
  MarkList list(scenario);
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    const Group& group = scenario.groups[i];
    for (const Event& event : scenario.events) {
      if (event.group.value_or(i) == i && event.happens_to(protocol))
        list.add(event.name, {event.at, 0ns, event.every}, i);
    }
    for (const Period& stall : scenario.server.computer.stalls) list.add("server stalls", stall, i);
    for (const Period& stall : group.computer.stalls) list.add("client stalls", stall, i);
    for (const Path& path : group.link) mark_path(list, path, i);
  }
  return list.marks();
}

}  // namespace squall::sim
