#include "squall/sim/fit/pace.hpp"

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

class RankCorrelation {
 public:
  RankCorrelation(const ProbeRuns& runs, const SortedSample& sample) {
    for (const std::vector<Probe>& run : runs) {
      std::vector<std::optional<double>>& ranks = runs_.emplace_back(run.size());
      for (std::size_t index = 0; index < run.size(); ++index) {
        if (!run[index].is_lost())
          ranks[index] = sample.rank_of(as_ms(run[index].round_trip)) - sample.count() / 2;
      }
    }
    variance_ = covariance(0);
  }

  /// Between probes that are `lag` apart in one run.
  [[nodiscard]] double at(std::size_t lag) const {
    return variance_ > 0 ? covariance(lag) / variance_ : 0;
  }

 private:
  [[nodiscard]] double covariance(std::size_t lag) const {
    double sum = 0;
    double pairs = 0;
    for (const auto& ranks : runs_) {
      for (std::size_t index = lag; index < ranks.size(); ++index) {
        const std::optional<double>& earlier = ranks[index - lag];
        const std::optional<double>& later = ranks[index];
        if (!earlier || !later) continue;
        sum += *earlier * *later;
        ++pairs;
      }
    }
    return pairs > 0 ? sum / pairs : 0;
  }

  std::vector<std::vector<std::optional<double>>> runs_;
  double variance_;
};

/// The lag over which a correlation that falls exponentially loses all but 1/e. Real ones fall
/// fast and then linger, so it is taken where they fall to a half.
double forgetting_lag(const RankCorrelation& correlation, double most) {
  constexpr double half = 0.5;
  double last_above = 0;
  for (std::size_t lag = 1; last_above < most; lag += 1 + lag / 5) {
    const double left = correlation.at(lag);
    if (left <= half) {
      const double decay = -portable_log(std::max(left, 1e-3));
      return std::max(static_cast<double>(lag) / decay, last_above / -portable_log(half));
    }
    last_above = static_cast<double>(lag);
  }
  return last_above / -portable_log(half);
}

}  // namespace

Pace estimate_pace(const ProbeRuns& runs, const SortedSample& sample, Duration interval) {
  const RankCorrelation correlation(runs, sample);
  if (correlation.at(1) < std::max(0.05, 2.5 / std::sqrt(sample.count()))) {
    // Short enough to be unseen at this interval, and no longer than is usual in finer logs.
    constexpr double usual_ms = 100;
    return {std::min(as_ms(interval) / 3, usual_ms), Pace::Source::too_fast_to_see};
  }
  // With fewer changes than this, a run as long as the log would not show the log's spread.
  constexpr double least_changes = 100;
  const double most = std::max(sample.count() / least_changes, 2.0);
  const double lag = forgetting_lag(correlation, most);
  return {std::min(lag, most) * as_ms(interval),
          lag > most ? Pace::Source::too_slow_to_see : Pace::Source::measured};
}

}  // namespace squall::sim
