#include "squall/sim/fit/delay_solver.hpp"

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

/// Keeps ratios finite where delays are 0.
constexpr double negligible_ms = 1e-3;

/// A delay is linear in this between its knots.
double rarity_of(double level) { return -portable_log(1 - level); }

/// The quantiles of one delay, or of the sum of two, for any values of the same knots.
class KnotArithmetic {
 public:
  explicit KnotArithmetic(const DelayKnots& knots) {
    for (const DelayKnot& knot : knots) rarities_.push_back(rarity_of(knot.level));
    for (std::size_t knot = 0; knot + 1 < knots.size(); ++knot) add_slices(knot);
  }

  [[nodiscard]] double of_one(std::span<const double> ms, double level) const {
    const double rarity = rarity_of(level);
    const std::size_t above = count_up_to(rarities_, rarity);
    if (above == ms.size()) return ms.back();
    return between(ms, above - 1, share_between(rarities_, above - 1, rarity));
  }

  [[nodiscard]] double of_sum(std::span<const double> ms, double level) const {
    // Bounds that hold for any two delays.
    double low = ms.front() + of_one(ms, level);
    double high = 2 * of_one(ms, (1 + level) / 2);
    while (high - low > 1e-3 * (high - 2 * ms.front()) + 1e-6) {
      const double middle = (low + high) / 2;
      (tail_of_sum(ms, middle) > 1 - level ? low : high) = middle;
    }
    return (low + high) / 2;
  }

  /// How much the slope changes from knot to knot.
  [[nodiscard]] double roughness(std::span<const double> ms) const {
    const double least_slope = (of_one(ms, 0.9) - ms.front()) / 50 + negligible_ms;
    const auto slope = [&](std::size_t knot) {
      return least_slope + (ms[knot + 1] - ms[knot]) / (rarities_[knot + 1] - rarities_[knot]);
    };
    double sum = 0;
    for (std::size_t knot = 1; knot + 1 < ms.size(); ++knot) {
      const double bend = portable_log(slope(knot) / slope(knot - 1));
      sum += bend * bend;
    }
    return sum;
  }

 private:
  /// A thin part of the distribution, `along` the way from `knot` to the next.
  struct Slice {
    std::size_t knot;
    double along;
    double share;
    double share_above;
  };

  static std::size_t count_up_to(std::span<const double> values, double value) {
    return static_cast<std::size_t>(std::ranges::upper_bound(values, value) - values.begin());
  }
  static double between(std::span<const double> values, std::size_t knot, double along) {
    return values[knot] + along * (values[knot + 1] - values[knot]);
  }
  static double share_between(std::span<const double> values, std::size_t knot, double value) {
    return (value - values[knot]) / (values[knot + 1] - values[knot]);
  }

  void add_slices(std::size_t knot) {
    constexpr int slices = 5;
    const auto tail = [&](double along) { return portable_exp(-between(rarities_, knot, along)); };
    for (int slice = 0; slice < slices; ++slice) {
      const double from = tail(slice / double{slices});
      const double to = tail((slice + 1) / double{slices});
      slices_.push_back({knot, (slice + 0.5) / slices, from - to, (from + to) / 2});
    }
  }

  [[nodiscard]] double tail_of_one(std::span<const double> ms, double delay) const {
    const std::size_t above = count_up_to(ms, delay);
    if (above == 0) return 1;
    if (above == ms.size()) return 0;
    return portable_exp(-between(rarities_, above - 1, share_between(ms, above - 1, delay)));
  }

  /// Slices only the smaller of the two, so that a long tail stays exact.
  [[nodiscard]] double tail_of_sum(std::span<const double> ms, double sum) const {
    double tail = 0;
    for (const Slice& slice : slices_) {
      const double smaller = between(ms, slice.knot, slice.along);
      const double larger = 2 * smaller > sum ? 1 : tail_of_one(ms, sum - smaller);
      tail += 2 * slice.share * std::min(slice.share_above, larger);
    }
    return tail;
  }

  std::vector<double> rarities_;
  std::vector<Slice> slices_;
};

/// A pattern search: it keeps any move of the knots that helps, and then tries smaller ones.
class KnotSearch {
 public:
  KnotSearch(const DelayGoal& goal, Legs legs) : goal_(goal), legs_(legs), arithmetic_(goal.knots) {
    for (const DelayKnot& knot : goal.knots)
      ms_.push_back(legs == Legs::one ? knot.ms : knot.ms / 2);
    most_ = legs == Legs::two_independent ? 2 * ms_.back() - ms_.front() : ms_.back();
    misfit_ = misfit_of(ms_);
  }

  DelayKnots solve() && {
    constexpr int most_sweeps = 6;
    for (const double step : {0.5, 0.25, 0.12, 0.05, 0.02}) {
      for (int sweeps = 0; sweeps < most_sweeps && sweep(step);) ++sweeps;
    }
    DelayKnots knots = goal_.knots;
    for (std::size_t knot = 0; knot < knots.size(); ++knot) knots[knot].ms = ms_[knot];
    return knots;
  }

 private:
  [[nodiscard]] double misfit_of(std::span<const double> ms) const {
    if (legs_ != Legs::two_independent) {
      const double legs = legs_ == Legs::one ? 1 : 2;
      return goal_.misfit([&](double level) { return legs * arithmetic_.of_one(ms, level); });
    }
    // Many delays have nearly the same sum. Of those, the smoothest is the likeliest.
    return goal_.misfit([&](double level) { return arithmetic_.of_sum(ms, level); }) +
           0.02 * arithmetic_.roughness(ms);
  }

  /// The least delay stays, so that no round trip is shorter than the log's shortest.
  bool sweep(double step) {
    const double before = misfit_;
    for (std::size_t knot = 1; knot < ms_.size(); ++knot) {
      const std::size_t next = std::min(knot + 1, ms_.size() - 1);
      const double excess = ms_[knot] - ms_.front();
      const double by = step * (excess > 0 ? excess : (ms_[next] - ms_.front()) / 4);
      if (!try_move(knot, knot, by)) try_move(knot, knot, -by);
      // Neighbours trade off against each other, which moves of one alone would follow slowly.
      if (next != knot && !try_move(knot, next, by)) try_move(knot, next, -by);
    }
    return misfit_ < 0.99 * before;
  }

  /// Moves `knot`, and `other` the opposite way if it is another. The rest make room.
  bool try_move(std::size_t knot, std::size_t other, double by) {
    std::vector<double> ms = ms_;
    if (other != knot) ms[other] = std::min(ms[other] - by, most_);
    ms[knot] = std::clamp(ms[knot] + by, ms.front(), most_);
    for (std::size_t below = knot - 1; below > 0; --below)
      ms[below] = std::min(ms[below], ms[knot]);
    for (std::size_t above = knot + 1; above < ms.size(); ++above)
      ms[above] = std::max(ms[above], ms[above - 1]);
    const double misfit = misfit_of(ms);
    if (misfit >= misfit_) return false;
    misfit_ = misfit;
    ms_ = std::move(ms);
    return true;
  }

  const DelayGoal& goal_;
  Legs legs_;
  KnotArithmetic arithmetic_;
  std::vector<double> ms_;
  double most_;
  double misfit_;
};

DelayKnots knots_for(double count) {
  if (count < 10) return {{"min", 0}, {"p50", 0.5}, {"p90", 0.9}, {"max", 0.99}};
  DelayKnots knots{{"min", 0},    {"p10", 0.1}, {"p25", 0.25}, {"p50", 0.5},
                   {"p75", 0.75}, {"p90", 0.9}, {"p95", 0.95}, {"p99", 0.99}};
  if (count >= 2000) knots.push_back({"p999", 0.999});
  knots.push_back({"max", 1 - (1 - knots.back().level) / 10});
  return knots;
}

}  // namespace

DelayGoal DelayGoal::of(const SortedSample& sample) {
  DelayGoal goal{knots_for(sample.count()), {}};
  for (DelayKnot& knot : goal.knots) knot.ms = sample.quantile(knot.level);
  for (const double level : {0.03, 0.1, 0.25, 0.4, 0.5, 0.62, 0.75, 0.84, 0.9, 0.95, 0.98, 0.99})
    goal.wanted.push_back({level, sample.quantile(level), level > 0.9 ? 0.4 : 0.2});
  for (const double level : {0.997, 0.999, 0.9999}) {
    if (level <= goal.knots.back().level + 1e-9)
      goal.wanted.push_back({level, sample.quantile(level), 1.5});
  }
  return goal;
}

double DelayGoal::misfit(const std::function<double(double)>& quantile) const {
  double sum = 0;
  for (const auto& [level, ms, slack] : wanted) {
    const double error =
        portable_log((quantile(level) + negligible_ms) / (ms + negligible_ms)) / slack;
    sum += error * error;
  }
  return sum;
}

DelayKnots solve_delay(const DelayGoal& goal, Legs legs) { return KnotSearch(goal, legs).solve(); }

}  // namespace squall::sim
