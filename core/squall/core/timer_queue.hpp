#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall {

/// One movable deadline for each small integer id.
class TimerQueue {
 public:
  /// `never` cancels the timer.
  void set(std::uint32_t id, Time due);
  [[nodiscard]] Time due(std::uint32_t id) const {
    return id < size_ ? tree_[leaves_ + id] : never;
  }
  [[nodiscard]] Time earliest() const { return earliest_; }
  /// Replaces `ids` with the timers due by `now`, in order of id. They stay set.
  void collect_due(Time now, std::vector<std::uint32_t>& ids) const;
  SQUALL_ALWAYS_INLINE void prefetch(std::uint32_t id) const {
    if (id < size_) prefetch_line(&tree_[leaves_ + id]);
  }

 private:
  void add_up_to(std::uint32_t id);
  void collect_below(std::size_t node, Time now, std::vector<std::uint32_t>& ids) const;

  /// A tournament: the timers are the leaves, and node n is the earlier of 2n and 2n + 1.
  std::vector<Time> tree_;
  Time earliest_ = never;
  std::uint32_t size_ = 0;
  std::uint32_t leaves_ = 0;
};

inline void TimerQueue::set(std::uint32_t id, Time due) {
  if (id >= size_) add_up_to(id);
  Time* const tree = tree_.data();
  for (std::size_t node = leaves_ + id; node > 1; node /= 2) {
    if (tree[node] == due) return;
    tree[node] = due;
    due = std::min(due, tree[node ^ 1U]);
  }
  earliest_ = tree[1] = due;
}

inline void TimerQueue::collect_due(Time now, std::vector<std::uint32_t>& ids) const {
  ids.clear();
  if (earliest_ > now || size_ == 0) return;
  std::size_t node = 1;
  while (node < leaves_) {
    const Time left = tree_[2 * node];
    if (std::max(left, tree_[2 * node + 1]) <= now) {
      collect_below(node, now, ids);
      return;
    }
    node = 2 * node + (left > now ? 1 : 0);
  }
  ids.push_back(static_cast<std::uint32_t>(node - leaves_));
}

}  // namespace squall
