#include "squall/sim/scheduler/calendar.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace squall::sim {
namespace {

constexpr unsigned digit_bits = 9;
constexpr std::size_t digit_values = 1U << digit_bits;
constexpr unsigned page_bits = 2 * digit_bits;
constexpr std::int64_t page_count = 4096;

std::int64_t page_of(Time time) { return time.count() >> page_bits; }

/// One pass of a radix sort, which keeps ties in their order.
void sort_by_digit(std::span<const Appointment> items, unsigned shift, Appointment* to) {
  const auto digit = [shift](const Appointment& item) {
    return static_cast<std::size_t>(item.due.count() >> shift) % digit_values;
  };
  std::array<std::uint32_t, digit_values> places{};
  for (const Appointment& item : items) ++places[digit(item)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (const Appointment& item : items) to[places[digit(item)]++] = item;
}

}  // namespace

Calendar::Page& Calendar::page(std::int64_t number) {
  return pages_[static_cast<std::size_t>(number & (page_count - 1))];
}

bool Calendar::add(const Appointment& item, Time now) {
  if (size_ == sorted()) {
    first_unsorted_ = std::max(first_unsorted_, page_of(now) + 1);
    pages_.resize(page_count);
  }
  const std::int64_t number = page_of(item.due);
  if (number < first_unsorted_ || number >= first_unsorted_ + page_count) return false;
  Page& own = page(number);
  if (own.empty() && !spare_.empty()) {
    own = std::move(spare_.back());
    spare_.pop_back();
  }
  own.push_back(item);
  ++size_;
  return true;
}

void Calendar::sort_near_pages(Time rival) {
  for (; size_ > sorted() && sorted() < foresight; ++first_unsorted_) {
    const Time soonest = sorted() > 0 ? std::min(rival, ahead(0)->due) : rival;
    if (first_unsorted_ > page_of(soonest) + 1) return;
    if (Page& next = page(first_unsorted_); !next.empty()) {
      sort(next);
      next.clear();
      spare_.push_back(std::exchange(next, {}));
    }
  }
}

void Calendar::sort(Page& page) {
  constexpr std::size_t few = 32;
  sorted_.erase(sorted_.begin(), sorted_.begin() + static_cast<std::ptrdiff_t>(next_));
  next_ = 0;
  if (page.size() <= few) {
    std::ranges::sort(page, &Appointment::before);
  } else {
    if (scratch_.size() < page.size()) scratch_.resize(page.size());
    sort_by_digit(page, 0, scratch_.data());
    sort_by_digit({scratch_.data(), page.size()}, digit_bits, page.data());
  }
  sorted_.insert(sorted_.end(), page.begin(), page.end());
}

}  // namespace squall::sim
