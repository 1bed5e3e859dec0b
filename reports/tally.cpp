#include "squall/reports/tally.hpp"

#include <tuple>

namespace squall::reports {
namespace {

void add_up(std::uint64_t& into, std::uint64_t from) { into += from; }
void add_up(Spread& into, const Spread& from) {
  into = {into.runs + from.runs, into.sum + from.sum, into.squares + from.squares};
}
void add_up(Histogram& into, const Histogram& from) { into.merge(from); }
void add_up(Counts& into, const Counts& from) {
  for (const auto& [name, value] : from) add_count(into, name, value);
}

void add_up(std::vector<Violation>& into, const std::vector<Violation>& from) {
  constexpr std::uint64_t kept_of_each = 5;
  std::vector<Violation> all = std::move(into);
  all.insert(all.end(), from.begin(), from.end());
  std::ranges::sort(all, {}, [](const Violation& each) {
    return std::tie(each.seed, each.time_ns, each.property);
  });
  Counts seen;
  std::erase_if(all, [&](const Violation& each) { return ++seen[each.property] > kept_of_each; });
  into = std::move(all);
}

void add_up(std::vector<Player>& into, const std::vector<Player>& from) {
  into.insert(into.end(), from.begin(), from.end());
  keep_worst(into);
}

template <class T>
void add_up(T& into, const T& from);

template <class T>
void add_up(std::vector<T>& into, const std::vector<T>& from) {
  into.resize(std::max(into.size(), from.size()));
  for (std::size_t i = 0; i < from.size(); ++i) add_up(into[i], from[i]);
}

template <class T>
void add_up(T& into, const T& from) {
  T::members([&](const char*, auto member) { add_up(into.*member, from.*member); });
}

}  // namespace

void add_count(Counts& counts, const std::string& name, std::uint64_t value) {
  std::uint64_t& count = counts[name];
  count = name.starts_with("peak_") ? std::max(count, value) : count + value;
}

Tally Tally::sized(std::size_t deadlines, std::size_t flows, std::size_t groups) {
  Tally tally;
  tally.all.within.resize(deadlines);
  tally.flows.assign(flows, tally.all);
  tally.groups.assign(groups, {tally.all, {}});
  tally.slices.resize(Slice::count);
  return tally;
}

void Tally::merge(const Tally& other) { add_up(*this, other); }

void Tally::add(Violation violation) {
  if (failed_runs.emplace(violation.property, 1).second) violations.push_back(std::move(violation));
}

Sessions Tally::sessions() const {
  Sessions total;
  for (const Group& group : groups) add_up(total, group.sessions);
  return total;
}

void merge(Traffic& into, const Traffic& from) { add_up(into, from); }

void keep_worst(std::vector<Player>& players) {
  const auto badness = [](const Player& player) {
    return std::tuple(~player.timeouts, player.sent == 0 ? 1.0 : ratio(player.in_time, player.sent),
                      ~player.max_latency_us, player.seed, player.client);
  };
  const auto kept = std::min<std::ptrdiff_t>(std::ssize(players), 10);
  std::ranges::partial_sort(players, players.begin() + kept, {}, badness);
  players.erase(players.begin() + kept, players.end());
}

}  // namespace squall::reports
