#include "squall/sim/fit/link_model.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace squall::sim {
namespace {

std::string without_trailing_zeros(std::string decimal) {
  decimal.resize(decimal.find_last_not_of('0') + 1);
  if (decimal.ends_with('.')) decimal.pop_back();
  return decimal;
}

std::string spell_delay(double ms) {
  return spell_roughly(std::clamp(ms, 0.0, as_ms(Delay::longest)));
}

Json delay_json(const LinkModel& model, Direction direction) {
  const DelayKnots& knots = model.delay[direction];
  if (spell_delay(knots.front().ms) == spell_delay(knots.back().ms))
    return spell_delay(knots.front().ms);
  Json delay;
  for (const DelayKnot& knot : knots) delay[knot.key] = spell_delay(knot.ms);
  const Duration pace = std::clamp<Duration>(of_ms(model.varies_over_ms), 1ms, 1h);
  delay["varies_over"] = spell_roughly(as_ms(rounded_duration(pace, 2)));
  if (model.both_ways) delay["both_ways"] = true;
  return delay;
}

Json outage_json(const OutageClass& outage) {
  Json entry{{"for", spell_roughly(outage.length_ms)},
             {"about_every", spell_roughly(outage.period_ms)}};
  if (outage.held) entry["datagrams"] = "held";
  return entry;
}

/// Once if the directions agree, and otherwise under `up` and `down`. Null is left out.
void write_each_way(Json& link, const char* key, const BothWays<Json>& values) {
  if (values[up] == values[down]) {
    if (!values[up].is_null()) link[key] = values[up];
    return;
  }
  if (!values[up].is_null()) link["up"][key] = values[up];
  if (!values[down].is_null()) link["down"][key] = values[down];
}

}  // namespace

Json LinkModel::json() const {
  const auto loss_json = [](double share) {
    return share > 0 ? Json(spell_percent(share)) : Json();
  };
  Json link = Json::object();
  write_each_way(link, "delay", {delay_json(*this, up), delay_json(*this, down)});
  write_each_way(link, "loss", {loss_json(loss[up]), loss_json(loss[down])});
  for (const OutageClass& outage : outages) link["outages"].push_back(outage_json(outage));
  return link;
}

Duration rounded_duration(Duration duration, int digits) {
  std::int64_t limit = 1;
  for (int digit = 0; digit < digits; ++digit) limit *= 10;
  Duration step = 1us;
  while (duration / step >= limit) step *= 10;
  return (duration + step / 2) / step * step;
}

std::string spell_roughly(double ms) {
  const double rough = as_ms(rounded_duration(of_ms(ms), 3));
  if (rough < 1000) return without_trailing_zeros(fmt::format("{:.3f}", rough)) + "ms";
  return without_trailing_zeros(fmt::format("{:.3f}", rough / 1000)) + "s";
}

std::string spell_percent(double share) {
  int decimals = 1;
  for (double bound = 0.1; share < bound && decimals < 9; bound /= 10) ++decimals;
  return without_trailing_zeros(fmt::format("{:.{}f}", 100 * share, decimals)) + "%";
}

}  // namespace squall::sim
