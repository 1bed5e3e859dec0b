#include "squall/sim/fit/outage_finder.hpp"

#include <functional>
#include <map>

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

/// Whether chance, which would give `expected` streaks, accounts for few of those `seen` and would
/// give so many in under one log of a hundred.
bool is_beyond_chance(double seen, double expected) {
  if (expected > seen / 4) return false;
  if (seen > 20) return true;
  double poisson = portable_exp(-expected);
  for (int count = 1; count <= seen; ++count) poisson *= expected / count;
  return poisson < 0.01;
}

/// The shortest streak that independent loss does not explain. For each length, the rate of such
/// loss is judged by the streaks cut short of that length, so that outages do not hide themselves.
std::size_t least_unlikely_streak(const ProbeRuns& runs, double answered) {
  std::map<std::size_t, double> streaks;
  double as_long = 0;
  for_each_streak(runs, [&](std::span<const Probe> lost) {
    ++streaks[lost.size()];
    ++as_long;
  });
  double losses = 0;
  for (std::size_t length = 2;; ++length) {
    losses += as_long;
    const double recoveries = std::max(answered - as_long, 1.0);
    const double rate = std::max(losses, 1.0) / (std::max(losses, 1.0) + recoveries);
    if (const auto shorter = streaks.find(length - 1); shorter != streaks.end())
      as_long -= shorter->second;
    const double exponent = static_cast<double>(length) * portable_log(rate);
    const double expected = answered * portable_exp(std::max(exponent, -100.0));
    if (is_beyond_chance(std::max(as_long, 1.0), expected)) return length;
  }
}

/// If `probes` start with a held one, how many were held with it; otherwise 0. Held probes are
/// released together, so their round trips fall as fast as time passes.
std::size_t held_together(std::span<const Probe> probes, Duration before, const OutageRule& rule) {
  const Probe& first = probes.front();
  const Duration wait = first.round_trip - rule.usual;
  if (wait < rule.least_held || first.round_trip - before < wait / 2) return 0;
  std::size_t last = 0;
  std::size_t followers = 0;
  for (std::size_t next = 1; next < probes.size(); ++next) {
    const Probe& probe = probes[next];
    if (probe.is_lost()) continue;
    const Duration later = probe.sent - first.sent;
    const Duration apart = std::chrono::abs(later + probe.round_trip - first.round_trip);
    if (apart > later / 3 + wait / 20 || probe.round_trip - rule.usual < rule.interval / 2) break;
    last = next;
    ++followers;
  }
  const bool most_of_the_way = probes[last].sent - first.sent + rule.interval >= wait / 2;
  return followers >= 2 && most_of_the_way ? last + 1 : 0;
}

void find_holds(std::span<const Probe> run, const OutageRule& rule, Outages& outages) {
  Duration before = rule.usual;
  while (!run.empty()) {
    const std::size_t held = run.front().is_lost() ? 0 : held_together(run, before, rule);
    // On average the first probe comes half an interval into the outage.
    if (held > 0)
      outages.held_ms.push_back(as_ms(run.front().round_trip - rule.usual + rule.interval / 2));
    const std::size_t taken = std::max<std::size_t>(held, 1);
    outages.was_held.insert(outages.was_held.end(), taken, held > 0);
    if (!run[taken - 1].is_lost()) before = run[taken - 1].round_trip;
    run = run.subspan(taken);
  }
}

}  // namespace

OutageRule OutageRule::of(const ProbeLog& log) {
  std::vector<double> round_trips;
  for (const std::vector<Probe>& run : log.runs) {
    for (const Probe& probe : run) {
      if (!probe.is_lost()) round_trips.push_back(as_ms(probe.round_trip));
    }
  }
  const SortedSample answered(std::move(round_trips));
  // Wide jitter would now and then look like a short hold.
  const Duration jitter = of_ms(answered.quantile(0.25) - answered.quantile(0.05));
  return {.interval = log.interval,
          .least_lost = least_unlikely_streak(log.runs, answered.count()),
          .usual = of_ms(answered.quantile(0.25)),
          .least_held = std::max<Duration>({200ms, log.interval * 5 / 2, 8 * jitter})};
}

Outages find_outages(const ProbeRuns& runs, const OutageRule& rule) {
  Outages outages;
  for_each_streak(runs, [&](std::span<const Probe> lost) {
    const std::size_t length = lost.size();
    if (length < rule.least_lost) return;
    outages.lost_in_outages += length;
    outages.dropped_ms.push_back(static_cast<double>(length) * as_ms(rule.interval));
  });
  for (const std::vector<Probe>& run : runs) find_holds(run, rule, outages);
  std::ranges::sort(outages.dropped_ms, std::greater());
  std::ranges::sort(outages.held_ms, std::greater());
  return outages;
}

}  // namespace squall::sim
