#include "squall/sim/transports/draws.hpp"

#include <algorithm>
#include "squall/sim/base/units.hpp"

namespace squall::sim {

std::int64_t Draws::scaled(std::int64_t low, std::int64_t high) {
  const double span = portable_log(static_cast<double>(high + 1) / static_cast<double>(low));
  return std::clamp(
      static_cast<std::int64_t>(static_cast<double>(low) * portable_exp(random_.uniform() * span)),
      low, high);
}

Duration Draws::time(Duration low, Duration high) {
  return scaled(low / 1ms, std::max(low, high) / 1ms) * 1ms;
}

std::string Draws::instant(Duration before) { return spell(between(0, before / 1ms - 1) * 1ms); }

std::string Draws::percent(std::int64_t low, std::int64_t high) {
  return std::to_string(scaled(low, high)) + "%";
}

}  // namespace squall::sim
