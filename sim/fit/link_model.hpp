#pragma once

#include "squall/sim/base/document.hpp"
#include "squall/sim/fit/sample.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// One of the keys by which a `delay` gives its quantiles.
struct DelayKnot {
  bool operator==(const DelayKnot&) const = default;

  const char* key;
  double level;  ///< The share of delays that lie below it.
  double ms = 0;
};
/// From `min` to `max`.
using DelayKnots = std::vector<DelayKnot>;

struct OutageClass {
  bool operator==(const OutageClass&) const = default;

  double length_ms = 0;
  double period_ms = 0;
  bool held = false;
};

/// A fitted link, before its figures are rounded.
struct LinkModel {
  /// As a scenario's `link`.
  [[nodiscard]] Json json() const;
  bool operator==(const LinkModel&) const = default;

  BothWays<DelayKnots> delay{};
  double varies_over_ms = 0;
  bool both_ways = false;
  BothWays<double> loss{};
  std::vector<OutageClass> outages{};
};

/// To so many significant digits.
Duration rounded_duration(Duration duration, int digits);
/// Such as "1.5s", to three digits.
std::string spell_roughly(double ms);
/// Such as "0.25%", to three digits.
std::string spell_percent(double share);

}  // namespace squall::sim
