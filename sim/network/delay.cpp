#include "squall/sim/network/delay.hpp"

#include <algorithm>

namespace squall::sim {
namespace {

constexpr int curve_steps = 160;

double real(Duration duration) { return static_cast<double>(duration.count()); }

Duration cut_to_longest(double nanoseconds) {
  return Duration(static_cast<std::int64_t>(std::min(nanoseconds, real(Delay::longest))));
}

Duration lognormal_at(const Delay& delay, double deviations) {
  return cut_to_longest(real(delay.min) +
                        real(delay.mean - delay.min) * portable_exp(deviations - 0.5));
}

/// For every shape but the lognormal.
Duration delay_at(const Delay& delay, double rarity) {
  const double least = real(delay.min);
  const double excess = real(delay.mean - delay.min);
  switch (delay.shape) {
    case Delay::Shape::exponential:
      return cut_to_longest(least + excess * rarity);
    case Delay::Shape::pareto:
      return cut_to_longest(least * portable_exp(rarity * excess / (least + excess)));
    case Delay::Shape::quantiles:
      return delay.quantiles->at(rarity);
    default:
      return cut_to_longest(least + real(delay.max - delay.min) * (1 - portable_exp(-rarity)));
  }
}

/// The normal's tail is summed from its far end, by Simpson's rule.
DelayCurve lognormal_curve(const Delay& delay) {
  constexpr double farthest = 6;
  constexpr double step = 2 * farthest / curve_steps;
  const auto density = [](double z) { return 0.3989422804014327 * portable_exp(-z * z / 2); };
  DelayCurve curve{std::vector<DelayCurve::Point>(curve_steps + 1, {0, delay.min})};
  double tail = 0;
  for (std::size_t i = curve_steps; i > 0; --i) {
    const double z = step * static_cast<double>(i) - farthest;
    tail += (density(z) + 4 * density(z + step / 2) + density(z + step)) * step / 6;
    curve.points[i] = {-portable_log(std::min(tail, 1.0)), lognormal_at(delay, z)};
  }
  return curve;
}

DelayCurve curve_of(const Delay& delay) {
  if (delay.shape == Delay::Shape::lognormal) return lognormal_curve(delay);
  constexpr double rarest = 18;
  DelayCurve curve = delay.quantiles ? *delay.quantiles : DelayCurve();
  for (int i = 0; i <= curve_steps; ++i) {
    const double rarity = rarest * i * i / (curve_steps * curve_steps);
    curve.points.push_back({rarity, delay_at(delay, rarity)});
  }
  std::ranges::stable_sort(curve.points, {}, &DelayCurve::Point::rarity);
  return curve;
}

/// If spans draw from G and nothing overtakes, the delay met is at most x when this span's is and
/// no earlier span still holds the way: F(x) = G(x) H(x). With Poisson spans, H(x) is the mean of
/// F(x + an exponential span), which is summed here from the top down. Where that gives a G that
/// falls, as between two modes, the longer delays are the ones kept true.
DelayCurve undo_waiting(DelayCurve curve, Duration mean_span) {
  double held = 0;  // 1 - H.
  double longer_above = 0;
  Duration above = curve.points.back().delay;
  double longer_drawn = 1e-300;
  for (std::size_t i = curve.points.size(); i-- > 1;) {
    auto& [rarity, delay] = curve.points[i];
    const double longer = portable_exp(-rarity);
    const double spans = real(above - delay) / real(mean_span);
    const double decay = portable_exp(-spans);
    const double slope_weight = spans < 1e-4 ? spans / 2 : (1 - decay) / spans - decay;
    held = held * decay + longer * (1 - decay) + (longer_above - longer) * slope_weight;
    if (held < 1) longer_drawn = std::max(longer_drawn, (longer - held) / (1 - held));
    rarity = -portable_log(std::min(longer_drawn, 1.0));
    longer_above = longer;
    above = delay;
  }
  return curve;
}

}  // namespace

Duration DelayCurve::at(double rarity) const {
  const auto above = std::ranges::upper_bound(points, rarity, {}, &Point::rarity);
  if (above == points.end()) return points.back().delay;
  const Point& below = *(above - 1);
  const double along = (rarity - below.rarity) / (above->rarity - below.rarity);
  return below.delay + cut_to_longest(real(above->delay - below.delay) * along);
}

[[gnu::noinline]] Duration Delay::draw_long_tailed(Random& random) const {
  return shape == Shape::lognormal ? lognormal_at(*this, random.normal())
                                   : delay_at(*this, random.exponential());
}

void Delay::vary_over(Duration mean_span) {
  varies_over = mean_span;
  before_waiting = std::make_shared<DelayCurve>(undo_waiting(curve_of(*this), mean_span));
}

}  // namespace squall::sim
