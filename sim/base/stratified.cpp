#include "squall/sim/base/stratified.hpp"

#include <cmath>

namespace squall::sim {

/// The run's low bits, reversed, name its stratum. Flipping each by the run's higher bits makes
/// names independent, and by the digits so far keeps the strata from being evenly spaced, which
/// could fall in step with a trace. This is Owen's scrambling of van der Corput's sequence.
double Stratified::uniform() const {
  constexpr unsigned levels = 12;
  Random key = key_;
  std::uint64_t stratum = 0;
  for (unsigned level = 0; level < levels; ++level) {
    const std::uint64_t salt = key.bits();
    const std::uint64_t flip = scramble(salt + (run_ >> (level + 1))) ^ scramble(~salt + stratum);
    stratum = 2 * stratum + (((run_ >> level) ^ flip) & 1U);
  }
  const std::uint64_t bits = stratum << (53 - levels) | key.numbered(run_).bits() >> (11 + levels);
  return static_cast<double>(bits) * 0x1p-53;
}

bool is_in_share(std::uint32_t client, double share, std::uint64_t seed) {
  if (share == 0 || share == 1) return share == 1;
  const double start = Stratified(seed).named("share").uniform();
  return std::floor((client + 1.0) * share + start) > std::floor(client * share + start);
}

}  // namespace squall::sim
