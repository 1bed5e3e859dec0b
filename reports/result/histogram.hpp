#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace squall::reports {

using Wide = __uint128_t;

/// Latencies in nanoseconds, in 128 buckets to each doubling, so a quantile is within 0.4%.
struct Histogram {
  static constexpr std::uint32_t bucket_limit = 58 * 128;

  static std::uint32_t bucket_of(std::uint64_t value) {
    const auto shift = static_cast<std::uint32_t>(56 - std::countl_zero(value | 128U));
    return shift * 128 + static_cast<std::uint32_t>(value >> shift);
  }

  void record(std::uint64_t value) {
    const std::uint32_t bucket = bucket_of(value);
    if (bucket - first >= counts.size()) cover(bucket);
    ++counts[bucket - first];
    ++total;
    sum += value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  void merge(const Histogram& other);
  /// Makes room for a bucket.
  void cover(std::uint32_t bucket);

  /// A bucket's number is a logarithm of its latency that needs no libm.
  [[nodiscard]] std::uint32_t quantile_bucket(double share) const;
  /// These are in milliseconds, and need at least one value.
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double mean() const {
    return static_cast<double>(sum) / static_cast<double>(total) / 1e6;
  }
  [[nodiscard]] double value_at(std::size_t index) const;

  std::vector<std::uint64_t> counts;  ///< From bucket `first` on.
  std::uint32_t first = 0;
  std::uint64_t total = 0;
  std::uint64_t min = UINT64_MAX;
  std::uint64_t max = 0;
  Wide sum = 0;
};

}  // namespace squall::reports
