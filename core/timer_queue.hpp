#pragma once

#include "squall/core/basics.hpp"

namespace squall {

/// One movable deadline for each small integer id.
class TimerQueue {
 public:
  /// `never` cancels the timer.
  void set(std::uint32_t id, Time due);
  [[nodiscard]] Time earliest() const { return heap_.empty() ? never : heap_.front().due; }
  /// Replaces `ids` with the timers due by `now`, in order of id. They stay set.
  void collect_due(Time now, std::vector<std::uint32_t>& ids) const;

 private:
  struct Timer {
    Time due;
    std::uint32_t id;
  };
  void add_up_to(std::uint32_t id);
  void place(std::size_t at, Timer timer);
  void collect_many(Time now, std::vector<std::uint32_t>& ids) const;
  void collect_from(std::size_t at, Time now, std::vector<std::uint32_t>& ids) const;

  std::vector<Timer> heap_;
  std::vector<std::uint32_t> position_;
};

inline void TimerQueue::set(std::uint32_t id, Time due) {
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

inline void TimerQueue::collect_due(Time now, std::vector<std::uint32_t>& ids) const {
  ids.clear();
  const auto is_due = [&](std::size_t at) { return at < heap_.size() && heap_[at].due <= now; };
  if (is_due(1) || is_due(2)) {
    collect_many(now, ids);
  } else if (is_due(0)) {
    ids.push_back(heap_[0].id);
  }
}

inline void TimerQueue::place(std::size_t at, Timer timer) {
  heap_[at] = timer;
  position_[timer.id] = static_cast<std::uint32_t>(at);
}

}  // namespace squall
