#include "squall/sim/fit/figures.hpp"

#include <numeric>

namespace squall::sim {
namespace {

OutageFigures figures_of_outages(const std::vector<double>& lengths, double logs) {
  if (lengths.empty()) return {};
  // The longest of a typical log. The longest of them all would grow with their number.
  const auto typical = static_cast<std::size_t>(logs / 2);
  return {static_cast<double>(lengths.size()) / logs,
          std::accumulate(lengths.begin(), lengths.end(), 0.0) / logs,
          typical < lengths.size() ? lengths[typical] : 0};
}

}  // namespace

ProbeFigures ProbeFigures::of(const ProbeRuns& runs, const Outages& outages, double logs) {
  ProbeFigures figures;
  std::vector<double> round_trips;
  for (const std::vector<Probe>& run : runs) {
    figures.sent += run.size();
    for (const Probe& probe : run) {
      if (!probe.is_lost()) round_trips.push_back(as_ms(probe.round_trip));
    }
  }
  figures.lost = figures.sent - round_trips.size();
  figures.round_trips = SortedSample(std::move(round_trips));
  figures.dropped = figures_of_outages(outages.dropped_ms, logs);
  figures.held = figures_of_outages(outages.held_ms, logs);
  return figures;
}

std::vector<Agreement> agreements(const ProbeFigures& log, const ProbeFigures& fit,
                                  Duration interval, Duration resolution) {
  std::vector<Agreement> all;
  const auto add = [&](const char* figure, double logged, double fitted, double share,
                       double least) {
    all.push_back({figure, logged, fitted, std::max(share * logged, least)});
  };
  const auto add_quantile = [&](const char* figure, double level, double share) {
    const double logged = log.round_trips.quantile(level);
    // A logged 0 stands for anything below the log's resolution.
    const double least = logged == 0 ? std::max(as_ms(resolution), 0.002) : 0.002;
    add(figure, logged, fit.round_trips.quantile(level), share, least);
  };
  const auto add_outages = [&](const char* count, const char* longest, const OutageFigures& logged,
                               const OutageFigures& fitted) {
    all.push_back({count, logged.count, fitted.count, std::max(0.3 * logged.count, 1.5), true});
    if (logged.count == 0) return;
    // A streak may take in one probe more or fewer, as it falls.
    const double slack = std::max(0.3 * logged.longest_ms, 1.01 * as_ms(interval));
    all.push_back({longest, logged.longest_ms, fitted.longest_ms, slack, true});
  };
  add("loss", log.loss(), fit.loss(), 0.2, 0.001);
  add_quantile("median", 0.5, 0.1);
  add_quantile("p90", 0.9, 0.1);
  add_quantile("p99", 0.99, 0.25);
  add_outages("number of outages", "longest outage", log.dropped, fit.dropped);
  add_outages("number of holds", "longest hold", log.held, fit.held);
  return all;
}

}  // namespace squall::sim
