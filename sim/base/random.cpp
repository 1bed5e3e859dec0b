#include "squall/sim/base/random.hpp"

#include <xxhash.h>

#include <bit>
#include <cmath>
#include <numbers>

namespace squall::sim {

double portable_log(double x) {
  // x is m * 2^e with m between the roots of 1/2 and 2, and log m is 2 atanh((m - 1) / (m + 1)).
  const auto bits = std::bit_cast<std::int64_t>(x);
  const std::int64_t exponent = (bits - std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const auto mantissa = std::bit_cast<double>(bits - exponent * (std::int64_t{1} << 52));
  const double z = (mantissa - 1) / (mantissa + 1);
  const double z2 = z * z;
  const double z4 = z2 * z2;
  const double even = 1 + z4 * (1.0 / 5 + z4 * (1.0 / 9 + z4 * (1.0 / 13 + z4 * (1.0 / 17))));
  const double odd = 1.0 / 3 + z4 * (1.0 / 7 + z4 * (1.0 / 11 + z4 * (1.0 / 15 + z4 * (1.0 / 19))));
  return 2 * z * (even + z2 * odd) + static_cast<double>(exponent) * std::numbers::ln2;
}

double portable_exp(double x) {
  const double doublings = std::round(x / std::numbers::ln2);
  const double rest = x - doublings * std::numbers::ln2;
  double sum = 1;
  for (int term = 13; term > 0; --term) sum = 1 + sum * (rest / term);
  return std::ldexp(sum, static_cast<int>(doublings));
}

Random Random::named(std::string_view name) const {
  return Random(XXH3_64bits_withSeed(name.data(), name.size(), state_));
}

Random Random::numbered(std::uint64_t number) const {
  return Random(XXH3_64bits_withSeed(&number, sizeof number, state_));
}

/// Marsaglia's polar method. IEEE 754 fixes the square root's rounding.
double Random::normal() {
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double radius = x * x + y * y;
    if (radius > 0 && radius < 1) return x * std::sqrt(-2 * portable_log(radius) / radius);
  }
}

}  // namespace squall::sim
