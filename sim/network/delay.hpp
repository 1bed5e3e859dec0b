#pragma once

#include <memory>

#include "squall/core/basics.hpp"
#include "squall/sim/base/random.hpp"

namespace squall::sim {

/// A distribution of delays, by points on it. Between two, the tail is exponential.
struct DelayCurve {
  struct Point {
    double rarity;  ///< Minus the logarithm of the share of delays that are longer.
    Duration delay;
  };
  [[nodiscard]] Duration at(double rarity) const;

  std::vector<Point> points;  ///< Neither member falls, and the first rarity is 0.
};

struct Delay {
  enum class Shape : std::uint8_t { uniform, exponential, pareto, lognormal, quantiles };
  /// Where a long tail is cut.
  static constexpr Duration longest = 60s;

  static Delay fixed(Duration delay) { return {delay, delay}; }
  Duration draw(Random& random) const {
    if (shape != Shape::uniform) return draw_long_tailed(random);
    return min == max ? min : Duration(random.between(min.count(), max.count()));
  }
  Duration draw_long_tailed(Random& random) const;
  [[nodiscard]] bool has_jitter() const { return max > min || mean > min; }
  /// Makes it a function of time. The rest must be set first.
  void vary_over(Duration mean_span);

  Duration min{};
  Duration max{};
  Duration mean{};
  Shape shape = Shape::uniform;
  bool both_ways = false;  ///< The two directions have their slow moments together.
  /// Where order is not kept, each datagram draws its own after all.
  bool varies_only_in_order = false;
  Duration varies_over{};  ///< Zero if each datagram draws its own.
  std::shared_ptr<const DelayCurve> quantiles{};
  /// What to draw for each span of time so that, with order kept, the delay met is the one written.
  std::shared_ptr<const DelayCurve> before_waiting{};
};

}  // namespace squall::sim
