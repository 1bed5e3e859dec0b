#include "squall/sim/network/codel.hpp"

#include <cmath>

#include "squall/sim/network/network.hpp"

namespace squall::sim {

void CodelQueue::push(const Packet& packet) {
  packets_.push_back(packet);
  bytes_ += packet.size;
}

Packet CodelQueue::pop_oldest() {
  const Packet packet = packets_.front();
  packets_.pop_front();
  bytes_ -= packet.size;
  return packet;
}

std::optional<Packet> CodelQueue::pop(Network& network, std::size_t& backlog) {
  const Time now = network.now();
  Head head = take_head(now, backlog);
  const auto drop_head = [&] {
    if (head.packet) network.drop(*head.packet, Drop::queue);
    head = take_head(now, backlog);
  };
  if (!is_dropping_ && head.may_drop) {
    drop_head();
    is_dropping_ = true;
    // Soon after the last time, the rate that worked then is a better start.
    const std::uint32_t needed = drops_ - drops_at_start_;
    drops_at_start_ = drops_ = needed > 1 && now - next_drop_ < 16 * interval ? needed : 1;
    next_drop_ = drop_after(now);
    return head.packet;
  }
  is_dropping_ = head.may_drop;
  while (is_dropping_ && now >= next_drop_) {
    drop_head();
    ++drops_;
    is_dropping_ = head.may_drop;
    if (is_dropping_) next_drop_ = drop_after(next_drop_);
  }
  return head.packet;
}

CodelQueue::Head CodelQueue::take_head(Time now, std::size_t& backlog) {
  constexpr std::size_t one_packet = 1500;
  if (packets_.empty()) {
    above_target_until_ = never;
    return {};
  }
  const Packet packet = pop_oldest();
  backlog -= packet.size;
  if (now - packet.at < target || backlog <= one_packet) {
    above_target_until_ = never;
  } else if (above_target_until_ == never) {
    above_target_until_ = now + interval;
  }
  return {packet, now >= above_target_until_};
}

/// IEEE 754 fixes the square root's rounding.
Time CodelQueue::drop_after(Time time) const {
  return time + Duration(static_cast<std::int64_t>(static_cast<double>(interval.count()) /
                                                   std::sqrt(static_cast<double>(drops_))));
}

}  // namespace squall::sim
