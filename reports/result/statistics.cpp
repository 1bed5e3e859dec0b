#include "squall/reports/result/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace squall::reports {

// Boost would work in long double, which differs between machines and stops Valgrind.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double student_t(double freedom) {
  // So few arguments are left that a test can show that none has a quantile near a rounding's edge.
  freedom = freedom < 30 ? std::round(std::max(freedom, 1.0) * 100) / 100
                         : std::round(std::min(freedom, 10'000.0));
  // A report asks the same question for each of its figures.
  static thread_local std::pair<double, double> last;
  if (last.first != freedom)
    last = {freedom, std::round(1000 * quantile(StudentsT(freedom), 0.975)) / 1000};
  return last.second;
}

Moments Moments::of(std::span<const double> values) {
  Moments moments{values.size()};
  if (values.empty()) return moments;
  const auto count = static_cast<double>(values.size());
  for (const double value : values) moments.mean += value;
  moments.mean /= count;
  for (const double value : values)
    moments.variance += (value - moments.mean) * (value - moments.mean) / std::max(count - 1, 1.0);
  return moments;
}

std::optional<double> Moments::margin() const {
  if (count < 2) return std::nullopt;
  return student_t(static_cast<double>(count - 1)) *
         std::sqrt(variance / static_cast<double>(count));
}

double Spread::mean() const { return ratio(sum, runs); }

double Spread::error_squared() const {
  const auto count = static_cast<double>(runs);
  return static_cast<double>(squares * runs - Wide{sum} * sum) / (count * count * (count - 1));
}

Moments Spread::moments() const {
  return {runs, mean(), runs < 2 ? 0 : error_squared() * static_cast<double>(runs)};
}

std::optional<double> margin_between(const Moments& a, const Moments& b) {
  if (a.count < 2 || b.count < 2) return std::nullopt;
  const double of_a = a.variance / static_cast<double>(a.count);
  const double of_b = b.variance / static_cast<double>(b.count);
  const double both = of_a + of_b;
  if (both == 0) return 0;
  const double freedom = 1 / (of_a / both * of_a / both / static_cast<double>(a.count - 1) +
                              of_b / both * of_b / both / static_cast<double>(b.count - 1));
  return student_t(freedom) * std::sqrt(both);
}

}  // namespace squall::reports
