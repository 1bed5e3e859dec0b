#include <cmath>
#include <utility>

#include "squall/sim/fit/captures/fitting.hpp"

namespace squall::sim::captures {
namespace {

/// The datagrams whose ranks by size are from `begin` up to `end`.
struct Ranks {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A sample's sizes in order, with running sums that fit a class to any ranks in constant time.
class RankedSizes {
 public:
  explicit RankedSizes(Sample sample) : sizes_(sorted_sizes(sample)) {
    Sums sums;
    for (std::size_t rank = 0; rank < sizes_.size(); ++rank) {
      sizes_[rank] = std::max(sizes_[rank], 1U);
      if (rank == 0 || sizes_[rank] != sizes_[rank - 1]) steps_.push_back(sums);
      const double size = sizes_[rank];
      sums = {rank + 1, sums.sizes + size, sums.squares + size * size,
              sums.by_rank + size * (static_cast<double>(rank) + 0.5)};
    }
    steps_.push_back(sums);
  }

  /// The ranks at which the size changes, which are the only places to part two classes.
  [[nodiscard]] std::vector<std::size_t> steps_within(Ranks ranks) const {
    std::vector<std::size_t> within;
    for (const Sums& step : steps_)
      if (step.rank > ranks.begin && step.rank < ranks.end) within.push_back(step.rank);
    return within;
  }

  /// The squared error of the class, in proportion to its mean so that small sizes matter too.
  [[nodiscard]] double error(Ranks ranks) const { return line_through(ranks).error; }

  [[nodiscard]] SizeClass size_class(Ranks ranks) const {
    const Line line = line_through(ranks);
    // The bounds are rounded together, which keeps the mean within a quarter of a byte.
    const auto both = static_cast<std::uint32_t>(std::lround(2 * line.mean));
    const auto min = std::clamp(static_cast<std::uint32_t>(std::lround(line.mean - line.reach)),
                                both - std::min(both, sizes_[ranks.end - 1]), both / 2);
    return {min, both - min,
            readable(100 * static_cast<double>(ranks.end - ranks.begin) /
                     static_cast<double>(sizes_.size()))};
  }

  [[nodiscard]] bool is_matched_by(const std::vector<SizeClass>& classes) const {
    for (int percent = 1; percent < 100; ++percent) {
      const double real = value_at_share(sizes_, percent / 100.0);
      if (std::abs(size_at_share(classes, percent / 100.0) - real) > 1 + 0.04 * real) return false;
    }
    return classes.back().max >= 0.8 * sizes_.back();
  }

 private:
  /// Over the ranks below `rank`.
  struct Sums {
    std::size_t rank = 0;
    double sizes = 0;
    double squares = 0;
    double by_rank = 0;
  };
  /// Uniform sizes rise in a straight line with rank, from `mean - reach` to `mean + reach`.
  struct Line {
    double mean;
    double reach;
    double error;
  };

  [[nodiscard]] const Sums& sums_below(std::size_t rank) const {
    return *std::ranges::lower_bound(steps_, rank, {}, &Sums::rank);
  }

  /// By least squares, but never beyond the sizes that were seen.
  [[nodiscard]] Line line_through(Ranks ranks) const {
    const Sums& low = sums_below(ranks.begin);
    const Sums& high = sums_below(ranks.end);
    const auto count = static_cast<double>(ranks.end - ranks.begin);
    const double middle = static_cast<double>(ranks.begin + ranks.end) / 2;
    const double mean = (high.sizes - low.sizes) / count;
    const double variance = (high.squares - low.squares) / count - mean * mean;
    const double best = 6 * ((high.by_rank - low.by_rank) / count - mean * middle) / count;
    const double reach =
        std::clamp(best, 0.0, std::min(mean - sizes_[ranks.begin], sizes_[ranks.end - 1] - mean));
    return {mean, reach, count * (variance - reach * (2 * best - reach) / 3) / mean};
  }

  std::vector<std::uint32_t> sizes_;
  std::vector<Sums> steps_;
};

/// Parts the one class, at the one place, that lowers the error most. False if none does.
bool part_a_class(const RankedSizes& sizes, std::vector<Ranks>& parts) {
  double best_gain = 0;
  std::size_t best_part = 0;
  std::size_t best_rank = 0;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const auto [begin, end] = parts[part];
    for (const std::size_t rank : sizes.steps_within(parts[part])) {
      const double gain =
          sizes.error(parts[part]) - sizes.error({begin, rank}) - sizes.error({rank, end});
      if (gain <= best_gain) continue;
      best_gain = gain;
      best_part = part;
      best_rank = rank;
    }
  }
  if (best_rank == 0) return false;
  const Ranks lower{std::exchange(parts[best_part].begin, best_rank), best_rank};
  parts.insert(parts.begin() + static_cast<std::ptrdiff_t>(best_part), lower);
  return true;
}

}  // namespace

std::vector<SizeClass> fit_size_classes(Sample sample) {
  constexpr std::size_t most_classes = 8;
  const RankedSizes sizes(sample);
  std::vector<Ranks> parts{{0, sample.size()}};
  std::vector<SizeClass> classes;
  do {
    classes.clear();
    for (const Ranks part : parts) classes.push_back(sizes.size_class(part));
  } while (classes.size() < most_classes && !sizes.is_matched_by(classes) &&
           part_a_class(sizes, parts));
  return classes;
}

std::uint32_t size_at_share(const std::vector<SizeClass>& classes, double share) {
  double rest = 0;
  for (const SizeClass& each : classes) rest += share * each.weight;
  for (const SizeClass& each : classes) {
    if (rest < each.weight)
      return each.min + static_cast<std::uint32_t>(rest / each.weight * (each.max - each.min + 1));
    rest -= each.weight;
  }
  return classes.back().max;
}

}  // namespace squall::sim::captures
