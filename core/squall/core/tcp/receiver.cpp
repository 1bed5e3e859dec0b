#include "squall/core/tcp/receiver.hpp"

#include <algorithm>

#include "squall/core/tcp/rtt_estimator.hpp"

namespace squall::tcp {
namespace {

constexpr Duration ack_delay = 40ms;
/// After a silence, so many segments are acknowledged one by one, to speed the sender's slow start.
constexpr int most_quick_acks = 16;

}  // namespace

void Receiver::take(Time now, const Segment& segment, Outbox& out) {
  const std::int64_t begin = unwrap(segment.sequence, expected_);
  const Range range{begin, begin + std::ssize(segment.data)};
  if (begin <= acknowledged_ && wrapped_difference(segment.timestamp, echo_) >= 0)
    echo_ = segment.timestamp;
  if (segment.data.empty()) return;

  const bool in_sequence = begin == expected_ && held_.empty();
  largest_segment_ = std::max(largest_segment_, segment.data.size());
  if (begin < expected_) duplicate_ = {begin, std::min(range.end, expected_)};
  if (begin <= expected_) {
    deliver(range, segment.data, out);
    while (!held_.empty() && held_.begin()->first <= expected_) {
      auto next = held_.extract(held_.begin());
      deliver({next.key(), next.key() + std::ssize(next.mapped())}, next.mapped(), out);
      spare_.insert(std::move(next));
    }
    std::erase_if(blocks_, [&](const Range& block) { return block.end <= expected_; });
  } else if (range.end - expected_ <= window) {
    hold(range, segment.data);
  }
  schedule_ack(now, !in_sequence, segment.more_follows);
}

void Receiver::deliver(Range range, Bytes data, Outbox& out) {
  if (range.end <= expected_) return;
  out.deliver(data.subspan(static_cast<std::size_t>(expected_ - range.begin)));
  expected_ = range.end;
}

void Receiver::hold(Range range, Bytes data) {
  Range joined = range;
  bool is_new = true;
  std::erase_if(blocks_, [&](const Range& block) {
    if (block.end < range.begin || block.begin > range.end) return false;
    is_new = is_new && (block.begin > range.begin || block.end < range.end);
    joined = {std::min(joined.begin, block.begin), std::max(joined.end, block.end)};
    return true;
  });
  blocks_.push_back(joined);
  if (is_new) {
    if (!spare_.empty()) {
      auto node = spare_.extract(spare_.begin());
      node.key() = range.begin;
      held_.insert(std::move(node));
    }
    held_[range.begin].assign(data.begin(), data.end());
  } else {
    duplicate_ = range;
  }
}

void Receiver::schedule_ack(Time now, bool urgent, bool more_follows) {
  if (now - last_data_ > rto_floor) quick_acks_ = most_quick_acks;
  last_data_ = now;
  const bool is_bulk = more_follows && quick_acks_ == 0;
  quick_acks_ = std::max(quick_acks_ - 1, 0);
  // Unless the connection is interactive, Linux acknowledges the end of a write once it is read.
  const bool two_segments = expected_ - acknowledged_ > static_cast<std::int64_t>(largest_segment_);
  const bool at_once = urgent || !delayed_ack_ || (!interactive_ && !is_bulk) || two_segments;
  ack_due_ = std::min(ack_due_, at_once ? now : round_up(now + ack_delay, jiffy));
}

void Receiver::acknowledge(Time now, Segment& segment) {
  if (!segment.data.empty()) {
    interactive_ = interactive_ || now - last_data_ < ack_delay;
  } else if (now > last_data_ && now >= ack_due_) {
    interactive_ = false;
  }
  segment.ack = static_cast<std::uint32_t>(expected_);
  segment.echo = echo_;
  const auto add = [&](const Range& range) {
    segment.sacks[segment.sack_count++] = {static_cast<std::uint32_t>(range.begin),
                                           static_cast<std::uint32_t>(range.end)};
  };
  if (duplicate_) add(*duplicate_);
  for (auto block = blocks_.rbegin();
       block != blocks_.rend() && segment.sack_count < max_sack_blocks; ++block)
    add(*block);
  duplicate_.reset();
  acknowledged_ = expected_;
  ack_due_ = never;
}

}  // namespace squall::tcp
