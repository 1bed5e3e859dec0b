#include "squall/sim/fit/loss_fit.hpp"

#include <numeric>

#include "squall/sim/base/keys.hpp"
#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

/// The share of probes outside outages that were answered.
double answered_in_calm(const Evidence& evidence) {
  const ProbeFigures& figures = evidence.figures;
  return static_cast<double>(figures.sent - figures.lost) /
         static_cast<double>(figures.sent - evidence.outages.lost_in_outages);
}

/// Within a class no length is more than `spread` times another. The first is always narrow, so
/// that the longest outage keeps its length.
std::vector<std::span<const double>> classes_of(std::span<const double> lengths, double spread) {
  std::vector<std::span<const double>> classes;
  while (!lengths.empty()) {
    const double least = lengths.front() / (classes.empty() ? 1.15 : spread);
    const auto size = static_cast<std::size_t>(
        std::ranges::upper_bound(lengths, least, std::greater()) - lengths.begin());
    classes.push_back(lengths.first(size));
    lengths = lengths.subspan(size);
  }
  return classes;
}

std::vector<OutageClass> classify(std::span<const double> lengths, double log_ms, bool held) {
  const std::size_t most = held ? 5 : 7;
  double spread = 1.4;
  while (classes_of(lengths, spread).size() > most) spread *= 1.1;
  std::vector<OutageClass> classes;
  for (const std::span<const double> members : classes_of(lengths, spread)) {
    const auto count = static_cast<double>(members.size());
    classes.push_back(
        {std::accumulate(members.begin(), members.end(), 0.0) / count, log_ms / count, held});
  }
  return classes;
}

}  // namespace

BothWays<double> fit_loss(const Evidence& evidence) {
  const double answered = answered_in_calm(evidence);
  if (answered == 1) return {};
  double on_the_way_up = 0.5;
  if (const auto& known = evidence.log.one_way; known && known->lost_up + known->lost_down > 0) {
    on_the_way_up = static_cast<double>(known->lost_up) /
                    static_cast<double>(known->lost_up + known->lost_down);
  }
  const auto loss_of = [&](double part) { return 1 - portable_exp(part * portable_log(answered)); };
  return {loss_of(on_the_way_up), loss_of(1 - on_the_way_up)};
}

std::vector<OutageClass> fit_outages(const Evidence& evidence) {
  // A streak is longer than its outage by the chance losses at its two ends, and by the probes that
  // were already on their way.
  const double by_chance = 2 * (1 / answered_in_calm(evidence) - 1) * as_ms(evidence.log.interval);
  const double under_way = evidence.figures.round_trips.quantile(0.5) / 2;
  std::vector<OutageClass> classes =
      classify(evidence.outages.dropped_ms, evidence.length_ms(), false);
  for (OutageClass& outage : classes)
    outage.length_ms = std::max(outage.length_ms - by_chance - under_way, outage.length_ms / 2);
  for (const OutageClass& hold : classify(evidence.outages.held_ms, evidence.length_ms(), true))
    classes.push_back(hold);
  std::ranges::transform(classes, classes.begin(), within_limits);
  return classes;
}

OutageClass within_limits(OutageClass outage) {
  // These leave room for rounding.
  const double longest = as_ms(outage.held ? Delay::longest : longest_duration - 1h);
  const double rarest = as_ms(29 * longest_duration);
  const double share = std::min(outage.length_ms / outage.period_ms, 0.985);
  outage.length_ms = std::max(std::min({outage.length_ms, longest, share * rarest}), 1.0);
  outage.period_ms = std::clamp(outage.length_ms / share, 10.0, rarest);
  return outage;
}

}  // namespace squall::sim
