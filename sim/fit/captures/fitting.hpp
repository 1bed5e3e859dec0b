// From the times and sizes of datagrams to flows. Every sample is in order of time.
#pragma once

#include <algorithm>
#include <span>

#include "squall/sim/fit/captures/capture.hpp"

namespace squall::sim::captures {

using Sample = std::span<const Creation>;

/// The limits of a flow's `rate`.
inline constexpr double lowest_rate = 1e-6;
inline constexpr double highest_rate = 100'000;
/// Fewer say little about a rhythm.
inline constexpr std::size_t few_datagrams = 20;

inline double in_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// `sorted` must not be empty.
template <class T>
T value_at_share(const std::vector<T>& sorted, double share) {
  const auto rank = static_cast<std::size_t>(share * static_cast<double>(sorted.size()));
  return sorted[std::min(rank, sorted.size() - 1)];
}

// samples.cpp
std::vector<Duration> sorted_gaps(Sample sample);
std::vector<std::uint32_t> sorted_sizes(Sample sample);
/// The gaps between the messages that flows really create together, over several clients.
std::vector<Duration> sorted_gaps_of_flows(std::span<const Flow> flows);
/// To three significant digits.
double readable(double value);

// silences.cpp
/// Closes up the long stretches in which neither end sends, and returns the time saved.
Duration cut_silences(BothWays<CapturedWay>& ways);
/// The time that the samples stand for. Ten datagrams a second apart stand for ten seconds.
Duration time_covered(const BothWays<CapturedWay>& ways);

// size_classes.cpp
/// A few classes with the sample's mean and nearly its quantiles. Weights are in percent.
std::vector<SizeClass> fit_size_classes(Sample sample);
/// `classes` are in ascending order, and do not overlap.
std::uint32_t size_at_share(const std::vector<SizeClass>& classes, double share);

// rhythm.cpp
struct Rhythm {
  Flow flow;                ///< With only its rate, arrival and burst.
  double misfit = 0;        ///< Of its gaps, from 0 to 1.
  bool keeps_tick = false;  ///< Whether the sample plainly does. A flow may be periodic without.
};
Rhythm fit_rhythm(Sample sample, double rate);

// flows.cpp
/// From the samples, sets `idle`, `active` and each way's flows: one, or two where the small and
/// the large datagrams each keep their own rhythm.
void fit_capture(Capture& capture);

}  // namespace squall::sim::captures
