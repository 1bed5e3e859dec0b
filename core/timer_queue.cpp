#include "squall/core/timer_queue.hpp"

#include <algorithm>

namespace squall {

[[gnu::noinline]] void TimerQueue::add_up_to(std::uint32_t id) {
  while (position_.size() <= id) {
    position_.push_back(static_cast<std::uint32_t>(heap_.size()));
    heap_.push_back({never, position_.back()});
  }
}

void TimerQueue::set(std::uint32_t id, Time due) {
  if (position_.size() <= id) add_up_to(id);
  std::size_t at = position_[id];
  if (heap_[at].due == due) return;
  for (; at > 0 && due < heap_[(at - 1) / 2].due; at = (at - 1) / 2) place(at, heap_[(at - 1) / 2]);
  for (std::size_t child = 2 * at + 1; child < heap_.size(); child = 2 * at + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].due < heap_[child].due) ++child;
    if (heap_[child].due >= due) break;
    place(at, heap_[child]);
    at = child;
  }
  place(at, {due, id});
}

void TimerQueue::collect_due(Time now, std::vector<std::uint32_t>& ids) const {
  ids.clear();
  const auto is_due = [&](std::size_t at) { return at < heap_.size() && heap_[at].due <= now; };
  if (!is_due(1) && !is_due(2)) {
    if (is_due(0)) ids.push_back(heap_[0].id);
    return;
  }
  collect_from(0, now, ids);
  std::ranges::sort(ids);
}

void TimerQueue::place(std::size_t at, Timer timer) {
  heap_[at] = timer;
  position_[timer.id] = static_cast<std::uint32_t>(at);
}

void TimerQueue::collect_from(std::size_t at, Time now, std::vector<std::uint32_t>& ids) const {
  if (at >= heap_.size() || heap_[at].due > now) return;
  ids.push_back(heap_[at].id);
  collect_from(2 * at + 1, now, ids);
  collect_from(2 * at + 2, now, ids);
}

}  // namespace squall
