#pragma once

#include <optional>
#include <span>

#include "squall/reports/result/histogram.hpp"

namespace squall::reports {

/// The 97.5th percentile of Student's t, to three places. The rounding hides the last digits, in
/// which one libm differs from another.
double student_t(double freedom);

/// What a test needs to know of some values.
struct Moments {
  static Moments of(std::span<const double> values);
  /// Half the width of the mean's 95% interval. Nothing with fewer than two values.
  [[nodiscard]] std::optional<double> margin() const;

  std::uint64_t count = 0;
  double mean = 0;
  double variance = 0;
};

/// One value from each run, summed exactly so that the order of merging never shows.
struct Spread {
  static Spread of(std::uint64_t value) { return {1, value, Wide{value} * value}; }

  [[nodiscard]] double mean() const;
  /// The square of the mean's standard error. Needs two runs.
  [[nodiscard]] double error_squared() const;
  [[nodiscard]] Moments moments() const;
  [[nodiscard]] std::optional<double> margin() const { return moments().margin(); }

  std::uint64_t runs = 0;
  std::uint64_t sum = 0;
  Wide squares = 0;
};

/// The 95% margin of the difference between two independent means, by Welch's test.
std::optional<double> margin_between(const Moments& a, const Moments& b);
inline std::optional<double> margin_between(const Spread& a, const Spread& b) {
  return margin_between(a.moments(), b.moments());
}

/// 0 if `whole` is.
inline double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace squall::reports
