#pragma once

#include "squall/sim/scheduler/appointment.hpp"

namespace squall::sim {

/// Orders thousands of appointments at a constant cost for each. They are written down on pages of
/// a quarter of a millisecond, and a page is sorted only as its time draws near.
class Calendar {
 public:
  /// So many of the next are kept in order, if they are near.
  static constexpr std::size_t foresight = 16;

  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// It must be the newest. False if its page has been sorted, or is more than a second off.
  bool add(const Appointment& item, Time now);
  /// Sorts pages until `ahead(0)` is the earliest, or all are after `rival`.
  void prepare(Time rival) {
    if (size_ > sorted() && sorted() < foresight) sort_near_pages(rival);
  }
  /// Null beyond those that are sorted.
  [[nodiscard]] const Appointment* ahead(std::size_t steps) const {
    return steps < sorted() ? &sorted_[next_ + steps] : nullptr;
  }
  std::uint32_t pop() {
    --size_;
    return sorted_[next_++].what;
  }

 private:
  using Page = std::vector<Appointment>;

  [[nodiscard]] std::size_t sorted() const { return sorted_.size() - next_; }
  Page& page(std::int64_t number);
  void sort_near_pages(Time rival);
  void sort(Page& page);

  std::size_t size_ = 0;
  Page sorted_;
  std::size_t next_ = 0;  ///< In `sorted_`.
  std::int64_t first_unsorted_ = INT64_MIN;
  std::vector<Page> pages_;  ///< A ring.
  std::vector<Page> spare_;  ///< The latest to be used is likeliest to be in the cache.
  Page scratch_;
};

}  // namespace squall::sim
