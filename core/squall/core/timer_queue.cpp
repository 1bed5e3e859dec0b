#include "squall/core/timer_queue.hpp"

#include <bit>

namespace squall {

void TimerQueue::add_up_to(std::uint32_t id) {
  size_ = id + 1;
  if (size_ <= leaves_) return;
  const std::size_t leaves = std::bit_ceil(size_);
  std::vector<Time> tree(2 * leaves, never);
  std::copy_n(tree_.data() + leaves_, leaves_, &tree[leaves]);
  for (std::size_t node = leaves; --node > 0;)
    tree[node] = std::min(tree[2 * node], tree[2 * node + 1]);
  tree_ = std::move(tree);
  leaves_ = static_cast<std::uint32_t>(leaves);
}

/// A level at a time, so that no branch depends on a deadline.
void TimerQueue::collect_below(std::size_t node, Time now, std::vector<std::uint32_t>& ids) const {
  ids.push_back(static_cast<std::uint32_t>(node));
  std::size_t begin = 0;
  std::size_t end = 1;
  while (ids[begin] < leaves_) {
    const std::size_t room = end + 2 * (end - begin);
    if (ids.size() < room) ids.resize(2 * room);
    for (const std::size_t level_ends = end; begin < level_ends; ++begin) {
      for (const std::uint32_t child : {2 * ids[begin], 2 * ids[begin] + 1}) {
        ids[end] = child;
        end += tree_[child] <= now ? 1 : 0;
      }
    }
  }
  std::size_t count = 0;
  for (; begin < end && ids[begin] - leaves_ < size_; ++begin) ids[count++] = ids[begin] - leaves_;
  ids.resize(count);
}

}  // namespace squall
