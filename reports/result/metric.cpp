#include "squall/reports/result/metric.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/reports/result/json.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {

Metric Metric::of_game(const std::string& figure) {
  return named("game." + figure).value_or(Metric());
}

Metric Metric::latency(const std::string& owner, std::size_t which) {
  return {fmt::format("{}latency_ms.p{:.0f}", owner, 100 * Sample::quantiles.at(which)),
          Unit::milliseconds, false, owner};
}

std::optional<double> Metric::of(const Cell& cell, const std::vector<Deadline>& deadlines) const {
  const Json figures = describe(cell, deadlines);
  const Json* found = find_metric(figures, path);
  return found == nullptr || found->is_null() ? std::nullopt : std::optional(found->get<double>());
}

Series Metric::series(const Cell& cell, const std::vector<Deadline>& deadlines) const {
  return Series::ranked(cell, of(cell, deadlines));
}

double Metric::merit(std::optional<double> value) const {
  if (!value) return -HUGE_VAL;
  return more_is_better ? *value : -*value;
}

bool Metric::is_visibly_better(std::optional<double> a, std::optional<double> b) const {
  if (!a || !b) return a.has_value();
  const double least = unit == Unit::share ? 0.001
                                           : std::max(0.01 * std::max(std::abs(*a), std::abs(*b)),
                                                      unit == Unit::number ? 0.01 : 0.1);
  return merit(a) - merit(b) > least;
}

bool Metric::is_clearly_better(const Series& a, const Series& b) const {
  return is_visibly_better(a.value, b.value) && (!b.value || gap_between(a, b).exceeds(0, 1));
}

double Metric::tolerance(double size) const {
  return unit == Unit::share ? 0.005
                             : std::max(0.05 * std::abs(size), unit == Unit::number ? 0.1 : 1);
}

bool Metric::is_share_in_time() const {
  const std::string_view figure = std::string_view(path).substr(owner.size());
  return figure.starts_with("within.") || figure.starts_with("on_time.");
}

bool Metric::is_hardly_met(std::optional<double> value) const {
  return is_share_in_time() && value && *value < 0.05;
}

std::optional<Metric> Metric::blind_spot() const {
  const std::string_view figure = std::string_view(path).substr(owner.size());
  if (figure == "freezes.per_minute") return named(owner + "freezes.share");
  if (figure.starts_with("game.stalls.") || figure.starts_with("game.rollbacks."))
    return named(owner + "game.speed");
  if (figure.starts_with("game.input_to_screen_ms.")) return named(owner + "game.starved.share");
  for (const char* blind : {"latency_ms.", "round_trip_ms.", "wire.", "egress.", "competing."}) {
    if (figure.starts_with(blind)) return named(owner + "delivered.share");
  }
  return std::nullopt;
}

bool Metric::is_much_worse(std::optional<double> a, std::optional<double> b) const {
  const double tolerated = more_is_better ? 0.01 : std::max(0.001, 0.1 * b.value_or(0));
  return merit(a) < merit(b) - tolerated;
}

bool Metric::is_far_worse(std::optional<double> a, std::optional<double> b) const {
  return merit(a) < merit(b) - (more_is_better ? 0.2 : 0.02 + b.value_or(0));
}

std::string Metric::text(std::optional<double> value) const {
  if (!value) return "-";
  if (unit == Unit::share) return percent(*value);
  if (unit == Unit::milliseconds) return fmt::format("{:.1f} ms", *value);
  return fmt::format("{:.{}f}", *value, *value < 10 ? 2 : 1);
}

}  // namespace squall::reports
