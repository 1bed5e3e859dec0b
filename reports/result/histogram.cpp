#include "squall/reports/result/histogram.hpp"

#include <cmath>

namespace squall::reports {

void Histogram::cover(std::uint32_t bucket) {
  const std::uint32_t doubling = bucket / 128 * 128;
  if (counts.empty()) first = doubling;
  if (doubling < first) {
    counts.insert(counts.begin(), first - doubling, 0);
    first = doubling;
  }
  counts.resize(std::max<std::size_t>(counts.size(), doubling + 128 - first));
}

void Histogram::merge(const Histogram& other) {
  if (other.total == 0) return;
  cover(other.first);
  cover(other.first + static_cast<std::uint32_t>(other.counts.size()) - 1);
  for (std::size_t i = 0; i < other.counts.size(); ++i)
    counts[other.first - first + i] += other.counts[i];
  total += other.total;
  sum += other.sum;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

double Histogram::value_at(std::size_t index) const {
  const std::uint64_t bucket = first + index;
  const std::uint64_t shift = std::max<std::uint64_t>(bucket / 128, 1) - 1;
  const std::uint64_t middle = ((bucket - shift * 128) << shift) + (std::uint64_t{1} << shift) / 2;
  return static_cast<double>(std::max(min, std::min(middle, max))) / 1e6;
}

std::uint32_t Histogram::quantile_bucket(double share) const {
  const auto rank = std::max<std::uint64_t>(
      1, static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total))));
  std::uint32_t index = 0;
  for (std::uint64_t seen = 0; index + 1 < counts.size(); ++index) {
    seen += counts[index];
    if (seen >= rank) break;
  }
  return first + index;
}

double Histogram::quantile(double share) const { return value_at(quantile_bucket(share) - first); }

}  // namespace squall::reports
