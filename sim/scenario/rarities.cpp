#include "squall/sim/scenario/rarities.hpp"

#include <cmath>
#include <set>

#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

/// With fewer meetings, the spread between runs does not show what is missing.
constexpr double least_meetings = 5;
constexpr double ample_meetings = 20;

struct Rarity {
  /// Whether it could move a share by as much as is printed.
  [[nodiscard]] bool matters() const { return meetings * harm >= 0.0005; }
  [[nodiscard]] std::uint64_t runs_for(double wanted, const Group& group) const {
    return static_cast<std::uint64_t>(std::ceil(wanted / (meetings * group.count)));
  }
  std::partial_ordering operator<=>(const Rarity&) const = default;

  std::string name;
  double meetings;  ///< In one run of one client, on average. It is under 1.
  double harm = 1;  ///< The most of that run that one meeting may change.
};

double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

/// Those of one group. What both directions have is listed once.
class Rarities {
 public:
  Rarities(const Scenario& scenario, std::size_t group) : run_(seconds_in(scenario.duration)) {
    for (const Flow& flow : scenario.flows) {
      if (flow.group.value_or(group) != group) continue;
      const double seconds = seconds_in(std::min(flow.length, scenario.duration - flow.at));
      add({"a message of " + flow.name, flow.rate / flow.burst * seconds});
      messages_[flow.direction] += flow.rate * seconds + static_cast<double>(flow.listed.size());
    }
    for (const Event& event : scenario.events) {
      if (event.group.value_or(group) == group) add({"the event " + event.name, event.share});
    }
    for (const Direction direction : {up, down})
      add_path(scenario.groups[group].link[direction], direction);
  }

  [[nodiscard]] const std::set<Rarity>& all() const { return all_; }
  [[nodiscard]] Duration slowest_change() const { return slowest_change_; }

 private:
  void add(Rarity rarity) {
    if (rarity.meetings > 0 && rarity.meetings < 1) all_.insert(std::move(rarity));
  }

  void add_trouble(std::string name, Duration length, double period) {
    // Half of ENet's timeout, the shortest in use. A dropped session loses the rest of its run.
    constexpr Duration may_end_a_session = 2500ms;
    // A transport that has backed off takes as long again to resume, and then has a backlog.
    const double harm = length >= may_end_a_session ? 1 : 3 * seconds_in(length) / run_;
    add({std::move(name), (run_ + seconds_in(length)) / period, std::min(harm, 1.0)});
  }

  void add_path(const Path& path, Direction direction) {
    for (const Outage& outage : path.outages)
      add_trouble("an outage of " + spell(outage.length), outage.length,
                  seconds_in(outage.about_every));
    if (const auto& spells = path.spells) {
      const bool is_mostly_calm = spells->mean_length <= spells->mean_gap;
      const Duration shorter = std::min(spells->mean_length, spells->mean_gap);
      add_trouble(is_mostly_calm ? "a spell" : "a gap between spells", shorter,
                  seconds_in(spells->mean_gap + spells->mean_length));
      slowest_change_ = std::max(slowest_change_, shorter);
    }
    for (const Conditions& state : path.states()) {
      if (state.capacity.trace && !path.trace_start)
        add({"each part of the trace", run_ / seconds_in(state.capacity.trace_length())});
      add({"a burst of loss", state.loss.to_bad * messages_[direction]});
      if (const auto [share, lasting] = state.loss.blackouts; share > 0) {
        add_trouble("a blackout", lasting, seconds_in(lasting) / share);
        slowest_change_ = std::max(slowest_change_, lasting);
      }
      if (!state.delay_follows_time()) continue;
      const double spans = 1 + run_ / seconds_in(state.delay.varies_over);
      add({"the slowest twentieth of delays", spans / 20, std::min(3 / spans, 1.0)});
      slowest_change_ = std::max(slowest_change_, state.delay.varies_over);
    }
  }

  double run_;  ///< In seconds.
  BothWays<double> messages_{};
  std::set<Rarity> all_;
  Duration slowest_change_{};
};

}  // namespace

std::uint64_t ample_runs(const Scenario& scenario) {
  std::uint64_t runs = 1;
  for (std::size_t group = 0; group < scenario.groups.size(); ++group) {
    const Rarities rarities(scenario, group);
    for (const Rarity& rarity : rarities.all()) {
      if (rarity.matters())
        runs = std::max(runs, rarity.runs_for(ample_meetings, scenario.groups[group]));
    }
  }
  return runs;
}

reports::Sampling sampling_of(const Scenario& scenario) {
  // One lost packet holds up the messages behind it for about so long.
  Duration grain = 250ms;
  reports::Sampling sampling;
  double gravest = 0;
  for (const Group& group : scenario.groups) {
    const Rarities rarities(scenario, sampling.unseen.size());
    double squares = 0;
    for (const Rarity& rarity : rarities.all()) {
      const double met = rarity.meetings * group.count * static_cast<double>(scenario.runs);
      if (met >= least_meetings) continue;
      const double unseen = rarity.meetings * rarity.harm * (1 - met / least_meetings);
      squares += unseen * unseen;
      const std::uint64_t needed = rarity.runs_for(least_meetings, group);
      if (!rarity.matters() || needed <= scenario.runs) continue;
      sampling.runs_needed = std::max(needed, sampling.runs_needed.value_or(0));
      if (unseen * group.count <= gravest) continue;
      gravest = unseen * group.count;
      sampling.rarest = rarity.name + (scenario.groups.size() > 1 ? " for " + group.name : "");
    }
    sampling.unseen.push_back(std::min(std::sqrt(squares), 1.0));
    grain = std::max(grain, rarities.slowest_change());
  }
  sampling.grain_ns = std::min(grain, scenario.duration).count();
  return sampling;
}

}  // namespace squall::sim
