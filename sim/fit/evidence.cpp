#include "squall/sim/fit/evidence.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/fit/prober.hpp"

namespace squall::sim {

Evidence::Evidence(const ProbeLog& source)
    : log(source),
      rule(OutageRule::of(log)),
      outages(find_outages(log.runs, rule)),
      figures(ProbeFigures::of(log.runs, outages)) {}

ProbeFigures Evidence::probe(const LinkModel& model, std::size_t probes) const {
  // The clock must hold the whole of it.
  constexpr Duration longest = 50 * 365 * 24h;
  const auto within_clock = static_cast<std::size_t>(longest / log.interval);
  const std::size_t logs = std::max<std::size_t>(std::min(probes, within_clock) / figures.sent, 1);
  const ProbeRuns runs = ping_link(model.json(), log.interval, logs * figures.sent);
  ProbeFigures seen = ProbeFigures::of(runs, find_outages(runs, rule), static_cast<double>(logs));

  // A slow delay changes too seldom in that time, so its quantiles need probes farther apart.
  const Duration apart = of_ms(model.varies_over_ms / 10);
  if (apart <= log.interval) return seen;
  ProbeFigures steadier = ProbeFigures::of(ping_link(model.json(), apart, probes), {});
  steadier.dropped = seen.dropped;
  steadier.held = seen.held;
  return steadier;
}

}  // namespace squall::sim
