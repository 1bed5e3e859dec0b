#include "squall/core/timer_queue.hpp"

#include <algorithm>

namespace squall {

void TimerQueue::add_up_to(std::uint32_t id) {
  while (position_.size() <= id) {
    position_.push_back(static_cast<std::uint32_t>(heap_.size()));
    heap_.push_back({never, position_.back()});
  }
}

void TimerQueue::collect_many(Time now, std::vector<std::uint32_t>& ids) const {
  collect_from(0, now, ids);
  std::ranges::sort(ids);
}

void TimerQueue::collect_from(std::size_t at, Time now, std::vector<std::uint32_t>& ids) const {
  if (at >= heap_.size() || heap_[at].due > now) return;
  ids.push_back(heap_[at].id);
  collect_from(2 * at + 1, now, ids);
  collect_from(2 * at + 2, now, ids);
}

}  // namespace squall
