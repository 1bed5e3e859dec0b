#include "squall/sim/scenario/delay_keys.hpp"

#include <fmt/format.h>

#include <array>
#include <numbers>

namespace squall::sim {
namespace {

struct QuantileKey {
  const char* name;
  double share;
  const char* help;
};
constexpr std::array<QuantileKey, 8> quantile_keys{{
    {"p10", 0.1, "A tenth are shorter. Any of these quantiles may stand between `min` and `max`."},
    {"p25", 0.25, "A quarter are shorter."},
    {"p50", 0.5, "Half are shorter."},
    {"p75", 0.75, "Three quarters are shorter."},
    {"p90", 0.9, "90% are shorter."},
    {"p95", 0.95, "95% are shorter."},
    {"p99", 0.99, "99% are shorter."},
    {"p999", 0.999, "99.9% are shorter."},
}};

/// Adds those that are given to `curve`, and returns the name of its last point.
const char* declare_quantiles(Keys& keys, DelayCurve& curve) {
  const char* last = "min";
  for (const auto& [name, share, help] : quantile_keys) {
    Duration delay{};
    const Value value = keys.optional(name, help);
    value.duration(delay, 0ns, Delay::longest);
    if (!value) continue;
    value.require(delay >= curve.points.back().delay, fmt::format("is less than \"{}\"", last));
    curve.points.push_back({-portable_log(1 - share), delay});
    last = name;
  }
  return last;
}

void declare_distribution(Keys& keys, Delay& delay, const std::function<void()>& declare_more) {
  keys.required("min", "The least delay.").duration(delay.min, 0ns, Delay::longest);
  DelayCurve curve{{{0, delay.min}}};
  const char* below_max = declare_quantiles(keys, curve);
  const Value max = keys.optional("max", "The longest. With no quantiles, the delay is uniform.");
  max.duration(delay.max, 0ns, Delay::longest);
  const Value mean =
      keys.optional("mean", "Makes it long-tailed, with this mean. The tail is cut at 60s.");
  mean.duration(delay.mean, 0ns, Delay::longest);
  std::size_t tail = 0;
  const Value distribution =
      keys.usual("distribution",
                 "The tail. Pareto's shape is mean / (mean - min); the lognormal's sigma is 1.");
  distribution.choice(tail, {"exponential", "pareto", "lognormal"});
  declare_more();
  keys.finish();

  const bool has_quantiles = curve.points.size() > 1;
  if (mean) delay.shape = static_cast<Delay::Shape>(tail + 1);
  keys.whole().require(!has_quantiles || (max && !mean),
                       R"(with quantiles it needs "max", and no "mean")");
  keys.whole().require(static_cast<bool>(max) != static_cast<bool>(mean),
                       R"(needs either "max", for a uniform delay, or "mean", for a long tail)");
  max.require(delay.max >= curve.points.back().delay,
              fmt::format("is less than \"{}\"", below_max));
  mean.require(delay.mean >= delay.min, "is less than \"min\"");
  distribution.require(!max, R"(goes with "mean", not with "max")");
  distribution.require(delay.shape != Delay::Shape::pareto || delay.min > 0ns,
                       "a Pareto delay needs a \"min\" above 0");
  if (!has_quantiles) return;
  curve.points.push_back({curve.points.back().rarity + std::numbers::ln10, delay.max});
  delay.shape = Delay::Shape::quantiles;
  delay.quantiles = std::make_shared<DelayCurve>(std::move(curve));
}

void declare_varying(Keys& keys, Delay& delay) {
  Duration span = 100ms;
  declare_distribution(keys, delay, [&] {
    const Value pace = keys.optional(
        "varies_over",
        "It follows time, and forgets over about this long: by default 100ms. With `datagram`, the "
        "default where `keep_order` is false, each datagram draws its own, as in netem.");
    if (pace.describing() || !pace.is_word()) pace.duration(span, 1ms, 1h);
    if (pace.is_word()) {
      std::size_t only = 0;
      pace.choice(only, {"datagram"});
      span = 0ns;
    }
    keys.usual("both_ways", "The two directions are slow at the same moments.")
        .flag(delay.both_ways);
  });
  keys.whole()
      .member("both_ways")
      .require(!delay.both_ways || span > 0ns, R"(cannot go with "varies_over": "datagram")");
  delay.varies_only_in_order = !keys.whole().member("varies_over") && !delay.both_ways;
  if (span > 0ns && delay.has_jitter()) delay.vary_over(span);
}

void declare_fixed(const Value& value, Delay& delay) {
  if (!value.describing() && value.is_object()) return;
  value.duration(delay.min, 0ns, Delay::longest);
  delay.max = delay.min;
}

}  // namespace

void declare_delay(const Value& value, Delay& delay) {
  declare_fixed(value, delay);
  if (value.is_object()) value.object([&](Keys& keys) { declare_varying(keys, delay); }, "delay");
}

void declare_lateness(const Value& value, Delay& delay) {
  declare_fixed(value, delay);
  if (value.is_object())
    value.object([&](Keys& keys) { declare_distribution(keys, delay, [] {}); }, "lateness");
}

}  // namespace squall::sim
