#pragma once

#include <algorithm>

#include "squall/sim/base/scheduler/appointment.hpp"

namespace squall::sim {

class EventHeap {
 public:
  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] const Appointment& front() const { return heap_.front(); }
  [[nodiscard]] Time earliest() const { return empty() ? never : front().due; }
  /// In no order.
  [[nodiscard]] std::span<const Appointment> items() const { return heap_; }

  /// It must be the newest. That one loses every tie, so times alone decide.
  void push(const Appointment& item) {
    std::size_t at = heap_.size();
    heap_.push_back(item);
    for (; at > 0 && item.due < heap_[(at - 1) / fan].due; at = (at - 1) / fan)
      heap_[at] = heap_[(at - 1) / fan];
    heap_[at] = item;
  }

  std::uint32_t pop() {
    const std::uint32_t what = front().what;
    const Appointment last = heap_.back();
    heap_.pop_back();
    const std::size_t size = heap_.size();
    std::size_t at = 0;
    for (std::size_t child = 1; child < size; child = fan * at + 1) {
      std::size_t best = child;
      for (const std::size_t end = std::min(child + fan, size); ++child < end;)
        best = heap_[child].before(heap_[best]) ? child : best;
      if (last.before(heap_[best])) break;
      heap_[at] = heap_[best];
      at = best;
    }
    if (size > 0) heap_[at] = last;
    return what;
  }

 private:
  static constexpr std::size_t fan = 4;
  std::vector<Appointment> heap_;
};

}  // namespace squall::sim
