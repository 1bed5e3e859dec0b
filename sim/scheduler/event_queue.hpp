#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// Numbers, each due at some time. Those of one instant come out in the order they went in.
class EventQueue {
 public:
  [[nodiscard]] Time earliest() const { return heap_.empty() ? never : heap_.front().due; }
  [[nodiscard]] std::uint32_t front() const { return heap_.front().what; }

  void push(Time due, std::uint32_t what) {
    const Item item{due, pushed_++, what};
    std::size_t at = heap_.size();
    heap_.push_back(item);
    // The newest item loses every tie, so times alone decide.
    for (; at > 0 && due < heap_[(at - 1) / fan].due; at = (at - 1) / fan)
      heap_[at] = heap_[(at - 1) / fan];
    heap_[at] = item;
  }

  std::uint32_t pop() {
    const std::uint32_t what = heap_.front().what;
    const Item last = heap_.back();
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
  struct Item {
    [[nodiscard]] bool before(const Item& other) const {
      return due != other.due ? due < other.due : wrapped_difference(order, other.order) < 0;
    }
    Time due;
    std::uint32_t order;
    std::uint32_t what;
  };

  std::vector<Item> heap_;
  std::uint32_t pushed_ = 0;
};

}  // namespace squall::sim
