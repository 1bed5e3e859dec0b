#include <iterator>

#include "squall/sim/fit/captures/fitting.hpp"

namespace squall::sim::captures {
namespace {

std::vector<Creation> interleaved(const BothWays<CapturedWay>& ways) {
  std::vector<Creation> both;
  both.reserve(ways[up].sample.size() + ways[down].sample.size());
  std::ranges::merge(ways[up].sample, ways[down].sample, std::back_inserter(both), {},
                     &Creation::at, &Creation::at);
  return both;
}

/// Datagrams closer than this are taken as one event, whatever their rhythm.
constexpr Duration moment = 1ms;

/// The gaps that are more than a moment, sorted.
std::vector<Duration> pauses_in(Sample sample) {
  std::vector<Duration> gaps = sorted_gaps(sample);
  gaps.erase(gaps.begin(), std::ranges::upper_bound(gaps, moment));
  return gaps;
}

/// What a long but ordinary gap is. It is zero if there are too few to tell.
Duration ordinary_gap(Sample sample) {
  if (sample.size() < few_datagrams) return 0s;
  const std::vector<Duration> pauses = pauses_in(sample);
  return pauses.empty() ? moment : pauses[(pauses.size() - 1) * 9 / 10];
}

}  // namespace

Duration cut_silences(BothWays<CapturedWay>& ways) {
  constexpr Duration shortest_silence = 5s;
  constexpr int ordinary_gaps_in_silence = 20;
  const std::vector<Creation> both = interleaved(ways);
  const Duration ordinary = ordinary_gap(both);
  if (ordinary == 0s) return 0s;
  Duration cut{};
  BothWays<std::size_t> next{};
  for (std::size_t i = 0; i < both.size(); ++i) {
    const Duration gap = i == 0 ? 0s : both[i].at - both[i - 1].at;
    if (gap > shortest_silence && gap / ordinary_gaps_in_silence > ordinary) cut += gap - ordinary;
    const bool is_up =
        next[up] < ways[up].sample.size() && ways[up].sample[next[up]].at == both[i].at;
    const Direction direction = is_up ? up : down;
    ways[direction].sample[next[direction]++].at -= cut;
  }
  return cut;
}

Duration time_covered(const BothWays<CapturedWay>& ways) {
  const std::vector<Creation> both = interleaved(ways);
  const Duration length = both.empty() ? 0s : both.back().at - both.front().at;
  const Sample busier = ways[ways[up].sample.size() < ways[down].sample.size() ? down : up].sample;
  const std::vector<Duration> pauses = pauses_in(busier);
  // One exchange has no rate of its own.
  if (pauses.empty() && (busier.size() < few_datagrams || length <= moment))
    return std::max<Duration>(length, 1s);
  const Duration last_gap = pauses.empty() ? 0s : pauses[(pauses.size() - 1) / 2];
  return std::max(length, busier.back().at - busier.front().at + std::min<Duration>(last_gap, 24h));
}

}  // namespace squall::sim::captures
