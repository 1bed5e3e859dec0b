#include "squall/sim/base/scheduler/calendar.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "squall/core/slots.hpp"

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
  if (own.size % sheet_size == 0) add_sheet(own);
  sheets_[own.last].items[own.size++ % sheet_size] = item;
  ++size_;
  return true;
}

void Calendar::add_sheet(Page& page) {
  const std::uint32_t sheet = take_slot(sheets_, spare_sheets_);
  (page.size == 0 ? page.first : sheets_[page.last].next) = sheet;
  page.last = sheet;
}

void Calendar::sort_near_pages(Time rival) {
  for (; size_ > sorted() && sorted() < foresight; ++first_unsorted_) {
    const Time soonest = sorted() > 0 ? std::min(rival, ahead(0)->due) : rival;
    if (first_unsorted_ > page_of(soonest) + 1) return;
    if (Page& next = page(first_unsorted_); next.size > 0) sort(std::exchange(next, {}));
  }
}

void Calendar::sort(const Page& page) {
  sorted_.erase(sorted_.begin(), sorted_.begin() + static_cast<std::ptrdiff_t>(next_));
  next_ = 0;
  for (std::uint32_t sheet = page.first, left = page.size; left > 0; sheet = sheets_[sheet].next) {
    const auto items = std::span(sheets_[sheet].items).first(std::min(left, sheet_size));
    sorted_.insert(sorted_.end(), items.begin(), items.end());
    left -= static_cast<std::uint32_t>(items.size());
    spare_sheets_.push_back(sheet);
  }
  const auto items = std::span(sorted_).last(page.size);
  if (items.size() <= sheet_size) {
    std::ranges::sort(items, &Appointment::before);
    return;
  }
  if (scratch_.size() < items.size()) scratch_.resize(items.size());
  sort_by_digit(items, 0, scratch_.data());
  sort_by_digit({scratch_.data(), items.size()}, digit_bits, items.data());
}

}  // namespace squall::sim
