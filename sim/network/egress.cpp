#include "squall/sim/network/egress.hpp"

#include <algorithm>
#include <utility>

#include "squall/sim/network/network.hpp"

namespace squall::sim {

Egress::Egress(const EgressOptions& options, Time end)
    : capacity_{options.bits_per_second},
      queue_(options.queue.value_or(capacity_.default_queue(1500))),
      end_(end),
      second_ends_(std::min<Time>(1s, end)) {}

void Egress::take(Packet& packet, Network& network) {
  const auto leaves = pass(packet.at, packet.size);
  packet.at = leaves.value_or(packet.at);
  leaves ? network.pass(packet) : network.drop(packet, Drop::egress);
}

std::optional<Time> Egress::pass(Time now, std::size_t bytes) {
  close_seconds(now);
  current_.offered += bytes;
  const Time start = std::max({now, bottleneck_.busy_until(), 0ns});
  const auto leaves = bottleneck_.pass(now, bytes, capacity_, queue_);
  if (leaves) accepted_work_ += std::max(*leaves - start, 0ns);
  return leaves;
}

double Egress::finish() {
  close_seconds(end_);
  return static_cast<double>(done_work_.count()) / static_cast<double>(end_.count());
}

void Egress::close_seconds(Time now) {
  while (second_ends_ <= now) {
    const Duration done =
        accepted_work_ - (std::max(bottleneck_.busy_until(), second_ends_) - second_ends_);
    current_.busy = done - std::exchange(done_work_, done);
    if (recent_.size() == storm_length) recent_.pop_front();
    recent_.push_back(std::exchange(current_, {}));

    Second sum;
    for (std::size_t i = 0; i < recent_.size(); ++i) {
      sum = {sum.busy + recent_[i].busy, sum.offered + recent_[i].offered,
             sum.resent + recent_[i].resent};
    }
    if (sum.busy >= storm_length * 950ms && sum.resent > 0 && 2 * sum.resent >= sum.offered) {
      storm_seconds_ +=
          std::min(storm_length, static_cast<std::size_t>((second_ends_ - storm_until_) / 1s));
      storm_until_ = second_ends_;
    }
    second_ends_ = second_ends_ == end_ ? never : std::min<Time>(second_ends_ + 1s, end_);
  }
}

}  // namespace squall::sim
