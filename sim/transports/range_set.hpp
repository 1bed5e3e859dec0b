#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace squall::sim {

/// A set that holds every number below a floor, and some ranges above it.
class RangeSet {
 public:
  explicit RangeSet(std::int64_t floor) : floor_(floor) {}

  /// The lowest number that is not in the set.
  [[nodiscard]] std::int64_t floor() const { return floor_; }

  void add(std::int64_t begin, std::int64_t end) {
    if (end <= floor_) return;
    if (begin <= floor_ && ranges_.empty()) {
      floor_ = end;
    } else {
      insert({begin, end});
    }
  }
  [[nodiscard]] bool covers(std::int64_t begin, std::int64_t end) const {
    const auto range = std::ranges::lower_bound(ranges_, end, {}, &Range::end);
    return end <= floor_ || (range != ranges_.end() && range->begin <= begin);
  }

 private:
  struct Range {
    std::int64_t begin;
    std::int64_t end;
  };
  void insert(Range range) {
    const auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
    auto last = first;
    for (; last != ranges_.end() && last->begin <= range.end; ++last) {
      range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
    }
    if (range.begin <= floor_) {
      floor_ = range.end;
      ranges_.erase(first, last);
    } else if (first == last) {
      ranges_.insert(first, range);
    } else {
      *first = range;
      ranges_.erase(first + 1, last);
    }
  }

  std::int64_t floor_;
  std::vector<Range> ranges_;
};

}  // namespace squall::sim
