#include "squall/sim/network/varying_delay.hpp"

#include <algorithm>

namespace squall::sim {

Time VaryingDelay::arrival(Time at) {
  // No span that ended longer ago than this can still be in the way.
  const Duration memory =
      keeps_order_ ? delay_.before_waiting->points.back().delay - delay_.min : 0ns;
  if (at < spans_.begin() || at - memory >= spans_.end()) {
    spans_.seek(at - memory);
    blocked_until_ = Time::min();
    draw();
  }
  while (spans_.end() <= at) {
    blocked_until_ = std::max(blocked_until_, spans_.end() + drawn_);
    spans_.next();
    draw();
  }
  return std::max(at + drawn_, blocked_until_);
}

void VaryingDelay::draw() {
  Random luck = spans_.luck();
  drawn_ = keeps_order_ ? delay_.before_waiting->at(luck.exponential()) : delay_.draw(luck);
}

}  // namespace squall::sim
