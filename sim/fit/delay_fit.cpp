#include "squall/sim/fit/delay_fit.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/fit/delay_solver.hpp"
#include "squall/sim/fit/prober.hpp"

namespace squall::sim {
namespace {

/// The log with its held probes taken for lost.
ProbeRuns calm_runs(const Evidence& evidence, Duration highest) {
  ProbeRuns runs = evidence.log.runs;
  auto was_held = evidence.outages.was_held.begin();
  for (std::vector<Probe>& run : runs) {
    for (Probe& probe : run) {
      // A 0 in a coarse log stands for anything below its resolution.
      if (probe.round_trip == 0ns) probe.round_trip = evidence.log.resolution / 2;
      if (!probe.is_lost()) probe.round_trip = std::min(probe.round_trip, highest);
      if (*was_held++) probe.round_trip = never;
    }
  }
  return runs;
}

/// The calm round trips, with most weight where the whole log has its median, p90 and p99.
DelayGoal round_trip_goal(const SortedSample& whole, const SortedSample& calm) {
  DelayGoal goal = DelayGoal::of(calm);
  for (const auto& [level, slack] : {std::pair(0.5, 0.02), {0.9, 0.02}, {0.99, 0.05}}) {
    const double ms = whole.quantile(level);
    const double held_below = whole.rank_of(ms) - calm.rank_of(ms);
    const double among_calm = (level * whole.count() - held_below) / calm.count();
    if (among_calm < 0.05 || among_calm > 0.995 || ms > calm.quantile(1)) continue;
    goal.wanted.push_back({among_calm, calm.quantile(among_calm), slack});
    // Were the fit right only at the edge of a cliff, chance would push runs over it.
    const double aside = std::sqrt(1 - among_calm) / 30;
    for (const double beside : {among_calm - aside, among_calm + aside})
      goal.wanted.push_back({beside, calm.quantile(beside), 3 * slack});
  }
  return goal;
}

/// Empty unless the log timed each direction.
BothWays<DelayKnots> knots_of_each_way(const Evidence& evidence) {
  const auto& one_way = evidence.log.one_way;
  if (!one_way || one_way->delays.size() != evidence.figures.sent - evidence.figures.lost)
    return {};
  BothWays<std::vector<double>> delays;
  auto was_held = evidence.outages.was_held.begin();
  auto timed = one_way->delays.begin();
  for (const std::vector<Probe>& run : evidence.log.runs) {
    for (const Probe& probe : run) {
      const bool is_calm = !*was_held++;
      if (probe.is_lost()) continue;
      const auto [there, back] = *timed++;
      if (!is_calm) continue;
      delays[up].push_back(std::max(as_ms(there), 0.0));
      delays[down].push_back(std::max(as_ms(back), 0.0));
    }
  }
  return {solve_delay(DelayGoal::of(SortedSample(std::move(delays[up]))), Legs::one),
          solve_delay(DelayGoal::of(SortedSample(std::move(delays[down]))), Legs::one)};
}

/// Each direction gets `knots`, moved so as to start where `measured` does, if that is known.
BothWays<DelayKnots> for_both(const DelayKnots& knots, const BothWays<DelayKnots>& measured) {
  BothWays<DelayKnots> both{knots, knots};
  if (measured[up].empty()) return both;
  const double lean = (measured[up].front().ms - measured[down].front().ms) / 2;
  for (DelayKnot& knot : both[up]) knot.ms += lean;
  for (DelayKnot& knot : both[down]) knot.ms -= lean;
  return both;
}

/// Tries models on the real link, in order of preference, and keeps the first that is not clearly
/// beaten.
class DelayContest {
 public:
  /// `measured` is each direction's own delay, or empty.
  DelayContest(DelayGoal goal, BothWays<DelayKnots> measured)
      : goal_(std::move(goal)), measured_(std::move(measured)) {}

  [[nodiscard]] bool is_settled() const { return misfit_ < good_enough; }
  [[nodiscard]] bool is_passable() const { return misfit_ < 3 * good_enough; }
  [[nodiscard]] const LinkModel& winner() const { return winner_; }

  void enter_all(double varies_over_ms) {
    for (const bool both_ways : {false, true}) {
      if (!measured_[up].empty() && !is_settled()) enter({measured_, varies_over_ms, both_ways});
    }
    for (const bool both_ways : {false, true}) enter_solved(varies_over_ms, both_ways);
  }

 private:
  static constexpr double good_enough = 4;
  static constexpr double hopeless = 400;

  /// The link departs from its knots where it cannot fall fast enough. Each round aims off by as
  /// much as the last one missed.
  void enter_solved(double varies_over_ms, bool both_ways) {
    DelayGoal objective = goal_;
    for (int round = 0; round < 3 && !is_settled(); ++round) {
      const DelayKnots knots =
          solve_delay(objective, both_ways ? Legs::two_alike : Legs::two_independent);
      const SortedSample seen = enter({for_both(knots, measured_), varies_over_ms, both_ways});
      if (misfit_of(seen) > hopeless) return;
      for (std::size_t index = 0; index < objective.wanted.size(); ++index) {
        const WantedQuantile& wanted = goal_.wanted[index];
        const double got = seen.quantile(wanted.level);
        if (got > 0) objective.wanted[index].ms *= std::clamp(wanted.ms / got, 0.7, 1.4);
      }
    }
  }

  /// Returns its round trips.
  SortedSample enter(const LinkModel& model) {
    constexpr std::size_t probes = 20'000;
    // Far enough apart to tell little of each other.
    const double apart =
        std::clamp(model.delay[up].back().ms, 2 * model.varies_over_ms, 6 * model.varies_over_ms);
    SortedSample seen =
        ProbeFigures::of(ping_link(model.json(), of_ms(apart), probes), {}).round_trips;
    if (winner_.delay[up].empty() || misfit_of(seen) < misfit_ / 1.3) {
      winner_ = model;
      misfit_ = misfit_of(seen);
    }
    return seen;
  }

  [[nodiscard]] double misfit_of(const SortedSample& seen) const {
    return goal_.misfit([&](double level) { return seen.quantile(level); });
  }

  DelayGoal goal_;
  BothWays<DelayKnots> measured_;
  LinkModel winner_;
  double misfit_ = hopeless;
};

}  // namespace

DelayFit fit_delay(const Evidence& evidence) {
  // On a link that keeps order a spike delays all that follows it, for as long as it is high. One
  // that the log's other probes overtook must not swamp a run of the log's length.
  const double highest =
      std::max(2 * evidence.figures.round_trips.quantile(0.99), evidence.length_ms() / 200);
  const ProbeRuns runs = calm_runs(evidence, of_ms(highest));
  const SortedSample calm = ProbeFigures::of(runs, {}).round_trips;
  Pace pace = estimate_pace(runs, calm, evidence.log.interval);
  pace.ms = std::clamp(pace.ms, 1.0, as_ms(1h));

  DelayContest contest(round_trip_goal(evidence.figures.round_trips, calm),
                       knots_of_each_way(evidence));
  // A delay that keeps order takes time to fall, and an answer leaves later than its probe. So a
  // wide spread, or a gap between two modes, may need a slower pace than the log's.
  const double slowest = std::clamp(100 * calm.quantile(0.99), pace.ms, as_ms(1h));
  for (double ms = pace.ms; ms <= slowest && !contest.is_settled(); ms *= 3) {
    // So slow a delay makes runs differ widely, which is worth it only to stay within tolerance.
    if (ms > evidence.length_ms() / 100 && ms > pace.ms && contest.is_passable()) break;
    contest.enter_all(ms);
  }
  return {contest.winner(), pace, highest};
}

}  // namespace squall::sim
