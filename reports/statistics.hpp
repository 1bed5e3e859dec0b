#pragma once

#include <optional>

#include "squall/reports/histogram.hpp"

namespace squall::reports {

/// One value from each run, summed exactly so that the order of merging never shows.
struct Spread {
  static Spread of(std::uint64_t value) { return {1, value, Wide{value} * value}; }

  [[nodiscard]] double mean() const;
  /// The square of the mean's standard error. Needs two runs.
  [[nodiscard]] double error_squared() const;
  /// Half the width of the mean's 95% interval, by Student's t. Nothing with fewer than two runs.
  [[nodiscard]] std::optional<double> margin() const;

  std::uint64_t runs = 0;
  std::uint64_t sum = 0;
  Wide squares = 0;
};

/// The same for the difference between two means, by Welch's test.
std::optional<double> margin_between(const Spread& a, const Spread& b);

/// 0 if `whole` is.
inline double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace squall::reports
