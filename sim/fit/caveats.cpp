#include "squall/sim/fit/caveats.hpp"

#include <fmt/format.h>

namespace squall::sim {
namespace {

std::string on_size(const ProbeFigures& logged) {
  if (logged.round_trips.count() >= few_probes) return "";
  return fmt::format(
      "With only {} answered, the probes give a rough delay and say next to nothing of its tail, "
      "loss or outages. Record a few thousand.",
      logged.sent - logged.lost);
}

std::string on_interval(const ProbeLog& log) {
  if (!log.interval_is_assumed) return "";
  return fmt::format(
      "The log has no times, so its probes are assumed to be {} apart. Outages and varies_over "
      "scale with that; --interval gives the true figure.",
      spell_roughly(as_ms(log.interval)));
}

std::string on_loss(const ProbeLog& log) {
  if (log.records_loss) return "";
  return "The log lists only what was answered, so the link has no loss. The real one may have "
         "some.";
}

std::string on_pace(const Evidence& evidence, const DelayFit& delay) {
  const SortedSample& round_trips = evidence.figures.round_trips;
  if (round_trips.quantile(0) == round_trips.quantile(1)) return "";
  if (delay.model.varies_over_ms > delay.pace.ms) {
    return "The log's delay jumps farther and faster than a link that keeps order can. To keep the "
           "log's spread, varies_over is longer than the log suggests.";
  }
  switch (delay.pace.source) {
    case Pace::Source::too_fast_to_see:
      return "No round trip tells anything of the next, so varies_over is a guess, shorter than "
             "the "
             "interval.";
    case Pace::Source::too_slow_to_see:
      return "The delay drifts too slowly for a log of this length, so varies_over is cut short to "
             "let a run meet the whole spread.";
    default:
      return "";
  }
}

std::string on_spikes(const Evidence& evidence, const DelayFit& delay) {
  const double longest = evidence.figures.round_trips.quantile(1);
  const double explained =
      std::max(delay.highest_ms, evidence.figures.held.longest_ms + as_ms(evidence.rule.usual));
  if (longest <= explained) return "";
  return fmt::format(
      "Lone round trips of up to {} are fitted as {}, since a link that keeps order cannot delay "
      "one datagram alone.",
      spell_roughly(longest), spell_roughly(delay.highest_ms));
}

/// Some tools send nothing while they wait for a lost probe.
std::string on_waiting(const Evidence& evidence) {
  if (evidence.outages.dropped_ms.empty()) return "";
  Duration waited{};
  std::int64_t waits = 0;
  for (const std::vector<Probe>& run : evidence.log.runs) {
    for (std::size_t next = 1; next < run.size(); ++next) {
      if (!run[next - 1].is_lost() || !run[next].is_lost()) continue;
      waited += run[next].sent - run[next - 1].sent;
      ++waits;
    }
  }
  if (waits == 0 || waited / waits < 2 * evidence.log.interval) return "";
  return fmt::format(
      "Lost probes are {} apart, as if the tool waited for each. The fit keeps the share of probes "
      "lost, so real outages were longer than its own.",
      spell_roughly(as_ms(waited / waits)));
}

}  // namespace

std::vector<std::string> caveats_of(const Evidence& evidence, const DelayFit& delay) {
  std::vector<std::string> caveats = evidence.log.remarks;
  if (evidence.log.totals) {
    caveats.emplace_back(
        "This fit is ROUGH. Totals give the loss and the mean, but not the shape of the delay: in "
        "one such fit of ten, the median is "
        "off by 20 to 30% or more, and the p90 or the p99 by half. They show no outages, so the "
        "link has none, and its loss is "
        "independent. Before you choose a transport, ask for a log of every probe.");
    return caveats;
  }
  for (const std::string& caveat :
       {on_size(evidence.figures), on_interval(evidence.log), on_loss(evidence.log),
        on_pace(evidence, delay), on_spikes(evidence, delay), on_waiting(evidence)}) {
    if (!caveat.empty()) caveats.push_back(caveat);
  }
  return caveats;
}

}  // namespace squall::sim
