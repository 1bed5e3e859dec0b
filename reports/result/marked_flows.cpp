#include "squall/reports/result/marked_flows.hpp"

namespace squall::reports {
namespace {

/// For each flow, its former place, if it had one.
using FormerPlaces = std::vector<std::optional<std::size_t>>;

template <class Item>
std::vector<Item> rearranged(const FormerPlaces& places, const Item& blank, const auto& former) {
  std::vector<Item> items;
  items.reserve(places.size());
  for (const auto& place : places) items.push_back(place ? former(*place) : blank);
  return items;
}

/// A run leaves out whatever is the same as its whole, or a group's.
void rearrange_run(Run& run, const FormerPlaces& places, const Sample& blank) {
  const std::size_t count = run.flows.size();
  std::vector<Sample> group_flows;
  for (std::size_t group = 0; group < run.groups.size(); ++group) {
    std::ranges::move(rearranged(places, blank,
                                 [&](std::size_t flow) {
                                   return run.group_flows
                                              ? run.group_flows->at(group * count + flow)
                                              : run.groups[group];
                                 }),
                      std::back_inserter(group_flows));
  }
  if (!group_flows.empty()) run.group_flows = std::move(group_flows);
  run.flows = rearranged(
      places, blank, [&](std::size_t flow) { return count == 0 ? run.all : run.flows.at(flow); });
}

}  // namespace

void add_marked_flows(Tally& tally, const std::set<std::string>& names) {
  if (!tally.programs || std::ranges::includes(tally.programs->flows, names)) return;
  std::set<std::string>& own = tally.programs->flows;
  const std::set<std::string> before = own;
  own.insert(names.begin(), names.end());
  FormerPlaces places;
  std::size_t former = 0;
  for (const std::string& name : own)
    places.push_back(before.contains(name) ? std::optional(former++) : std::nullopt);

  Traffic blank;
  blank.within.resize(tally.all.within.size());
  for (std::size_t number = 0; number < tally.groups.size(); ++number) {
    Group& group = tally.groups[number];
    const std::vector<Feel> feel = group.feel.value_or(std::vector<Feel>());
    group.feel = rearranged(places, Feel(), [&](std::size_t flow) { return feel.at(flow); });
    if (tally.groups.size() > 1 && places.size() > 1)
      group.flows = rearranged(
          places, blank, [&](std::size_t flow) { return *tally.flow_of_group(number, flow); });
  }
  tally.flows = rearranged(places, blank, [&](std::size_t flow) { return tally.flows.at(flow); });
  if (!tally.by_seed || places.size() == 1) return;
  for (Run& run : *tally.by_seed) rearrange_run(run, places, Sample::of(blank));
}

}  // namespace squall::reports
