#pragma once

#include <array>

#include "squall/sim/base/scheduler/appointment.hpp"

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
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr std::uint32_t sheet_size = 32;
  /// A page is a chain of these, so that one crowded page leaves no large buffer behind.
  struct Sheet {
    std::uint32_t next = none;
    std::array<Appointment, sheet_size> items{};
  };
  struct Page {
    std::uint32_t first = none;
    std::uint32_t last = none;
    std::uint32_t size = 0;
  };

  [[nodiscard]] std::size_t sorted() const { return sorted_.size() - next_; }
  Page& page(std::int64_t number);
  void add_sheet(Page& page);
  void sort_near_pages(Time rival);
  void sort(const Page& page);

  std::size_t size_ = 0;
  std::vector<Appointment> sorted_;
  std::size_t next_ = 0;  ///< In `sorted_`.
  std::int64_t first_unsorted_ = INT64_MIN;
  std::vector<Page> pages_;  ///< A ring.
  std::vector<Sheet> sheets_;
  std::vector<std::uint32_t> spare_sheets_;
  std::vector<Appointment> scratch_;
};

}  // namespace squall::sim
