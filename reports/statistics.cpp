#include "squall/reports/statistics.hpp"

#include <array>
#include <cmath>

namespace squall::reports {
namespace {

/// The 97.5th percentile of Student's t. Past the table, its Cornish-Fisher expansion.
double student_t(double freedom) {
  constexpr std::array table{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
  if (freedom < 10) return table.at(static_cast<std::size_t>(std::max(freedom, 1.0)) - 1);
  return 1.95996 + (2.37227 + (2.8225 + 2.5559 / freedom) / freedom) / freedom;
}

}  // namespace

double Spread::mean() const { return ratio(sum, runs); }

double Spread::error_squared() const {
  const auto count = static_cast<double>(runs);
  return static_cast<double>(squares * runs - Wide{sum} * sum) / (count * count * (count - 1));
}

std::optional<double> Spread::margin() const {
  if (runs < 2) return std::nullopt;
  return student_t(static_cast<double>(runs - 1)) * std::sqrt(error_squared());
}

std::optional<double> margin_between(const Spread& a, const Spread& b) {
  if (a.runs < 2 || b.runs < 2) return std::nullopt;
  const double of_a = a.error_squared();
  const double of_b = b.error_squared();
  if (of_a + of_b == 0) return 0;
  const double freedom = (of_a + of_b) * (of_a + of_b) /
                         (of_a * of_a / static_cast<double>(a.runs - 1) +
                          of_b * of_b / static_cast<double>(b.runs - 1));
  return student_t(freedom) * std::sqrt(of_a + of_b);
}

}  // namespace squall::reports
