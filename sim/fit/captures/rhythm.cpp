// Proposes a few rhythms, plays each, and keeps the one whose gaps are most like the sample's.
#include <cmath>

#include "squall/sim/fit/captures/fitting.hpp"

namespace squall::sim::captures {
namespace {

/// The gap in which a random instant falls, at the median. Those within bursts barely move it.
Duration gap_at_half_time(const std::vector<Duration>& gaps) {
  Duration total{};
  for (const Duration gap : gaps) total += gap;
  Duration sum{};
  for (const Duration gap : gaps) {
    sum += gap;
    if (sum >= total / 2) return gap;
  }
  return 0s;
}

/// The first datagram of each burst, where a burst lasts no longer than `window`.
std::vector<Creation> burst_starts(Sample sample, Duration window) {
  std::vector<Creation> starts;
  for (const Creation& datagram : sample)
    if (starts.empty() || datagram.at - starts.back().at > window) starts.push_back(datagram);
  return starts;
}

/// In seconds, if at least half of the gaps are near one value.
std::optional<double> find_tick(const std::vector<Duration>& gaps) {
  if (gaps.empty()) return std::nullopt;
  const double median = in_seconds(value_at_share(gaps, 0.5));
  double sum = 0;
  std::size_t near = 0;
  for (const Duration gap : gaps) {
    if (std::abs(in_seconds(gap) - median) > median / 3) continue;
    sum += in_seconds(gap);
    ++near;
  }
  if (2 * near < gaps.size()) return std::nullopt;
  return sum / static_cast<double>(near);
}

Flow flow_with(double rate, bool poisson, double burst) {
  const double whole = std::round(burst);
  Flow flow;
  flow.rate = readable(std::clamp(rate, lowest_rate, highest_rate));
  flow.arrival = poisson ? Flow::Arrival::poisson : Flow::Arrival::periodic;
  flow.burst =
      std::clamp(std::abs(burst - whole) < 0.02 * burst ? whole : readable(burst), 0.1, 100'000.0);
  flow.min_size = flow.max_size = 1;
  return flow;
}

/// The ticks that the sample plainly keeps; or else every kind of rhythm, the simplest first.
std::vector<Rhythm> propose_rhythms(Sample sample, const std::vector<Duration>& gaps, double rate) {
  const Duration long_gap = gap_at_half_time(gaps);
  const Duration back_to_back = std::min<Duration>(long_gap / 20, 2ms);
  const Duration paced = std::min<Duration>(long_gap / 3, 20ms);
  std::vector<Rhythm> all{{flow_with(rate, false, 1)}, {flow_with(rate, true, 1)}};
  std::vector<Rhythm> ticks;
  for (const Duration window : {paced, back_to_back}) {
    const std::vector<Creation> starts = burst_starts(sample, window);
    if (const auto tick = find_tick(sorted_gaps(starts))) {
      all.push_back({flow_with(rate, false, rate * *tick)});
      ticks.push_back({.flow = all.back().flow, .keeps_tick = true});
      // A few pauses can make random gaps score as well as a tick, but they are not its rhythm.
      // Only the narrow window is proof: the wide one makes even random arrivals look regular.
      if (window == back_to_back && starts.size() >= few_datagrams) return ticks;
    }
    // Of random bursts, those that come within another's window are hidden by it.
    const double seen = static_cast<double>(sample.size()) / static_cast<double>(starts.size());
    all.push_back({flow_with(rate, true, std::max(1.0, seen - rate * in_seconds(window)))});
  }
  return all;
}

/// The mean relative difference of their quantiles. Differences far below the mean gap count
/// little.
double gap_misfit(const std::vector<Duration>& real, const Flow& flow) {
  constexpr int points = 200;
  const std::vector<Duration> played = sorted_gaps_of_flows({&flow, 1});
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    const double share = (point + 0.5) / points;
    const double a = in_seconds(value_at_share(real, share));
    const double b = in_seconds(value_at_share(played, share));
    sum += std::abs(a - b) / (a + b + 1 / flow.rate);
  }
  return sum / points;
}

}  // namespace

Rhythm fit_rhythm(Sample sample, double rate) {
  // A less simple rhythm must be clearly better.
  constexpr double clear_gain = 0.8;
  constexpr double chance_gain = 0.003;
  const std::vector<Duration> gaps = sorted_gaps(sample);
  if (gaps.size() < 2) return {flow_with(rate, false, 1)};
  Rhythm best{.flow = {}, .misfit = 2};
  for (Rhythm& rhythm : propose_rhythms(sample, gaps, rate)) {
    rhythm.misfit = gap_misfit(gaps, rhythm.flow);
    if (rhythm.misfit < clear_gain * best.misfit - chance_gain) best = rhythm;
  }
  return best;
}

}  // namespace squall::sim::captures
