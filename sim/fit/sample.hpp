#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "squall/sim/fit/logs/probe_log.hpp"

namespace squall::sim {

using ProbeRuns = std::vector<std::vector<Probe>>;

/// The fit reckons in milliseconds.
inline double as_ms(Duration duration) { return static_cast<double>(duration.count()) / 1e6; }
inline Duration of_ms(double ms) { return Duration(std::llround(ms * 1e6)); }

inline double mean_of(std::span<const double> values) {
  return values.empty() ? 0
                        : std::accumulate(values.begin(), values.end(), 0.0) /
                              static_cast<double>(values.size());
}

/// Visits each streak of lost probes, as a span.
void for_each_streak(auto& runs, auto visit) {
  for (auto& run : runs) {
    for (auto end = run.begin(); end != run.end();) {
      const auto start = std::find_if(end, run.end(), std::mem_fn(&Probe::is_lost));
      end = std::find_if_not(start, run.end(), std::mem_fn(&Probe::is_lost));
      if (end != start) visit(std::span(start, end));
    }
  }
}

/// Measured values, in order of size.
class SortedSample {
 public:
  SortedSample() = default;
  explicit SortedSample(std::vector<double> values) : values_(std::move(values)) {
    std::ranges::sort(values_);
  }

  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] double count() const { return static_cast<double>(values_.size()); }
  [[nodiscard]] double mean() const { return mean_of(values_); }
  /// By nearest rank, and 0 if there are no values.
  [[nodiscard]] double quantile(double level) const {
    if (empty()) return 0;
    const double rank = std::ceil(level * count() - 1e-9);
    return values_[static_cast<std::size_t>(std::clamp(rank, 1.0, count())) - 1];
  }
  /// How many lie below `value`. Those equal to it count as halves.
  [[nodiscard]] double rank_of(double value) const {
    const auto [first, last] = std::ranges::equal_range(values_, value);
    return static_cast<double>((first - values_.begin()) + (last - values_.begin())) / 2;
  }

 private:
  std::vector<double> values_;
};

}  // namespace squall::sim
