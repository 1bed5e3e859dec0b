#include "squall/sim/traffic/flow.hpp"

#include <cmath>

namespace squall::sim {

Source::Source(const Flow& flow, const Random& random)
    : flow_(&flow),
      arrivals_(random.named("arrivals")),
      sizes_(random.named("sizes")),
      gap_ns_(flow.listed.empty() ? 1e9 * flow.burst / flow.rate : 0),
      clock_ns_(flow.poisson ? 0 : std::floor(gap_ns_ * arrivals_.uniform()) - gap_ns_) {
  advance();
}

void Source::advance() {
  const Flow& flow = *flow_;
  if (!flow.listed.empty()) {
    next_ = position_ < flow.listed.size() ? flow.listed[position_++] : Creation{};
    return;
  }
  if (position_ == 0) {
    clock_ns_ += flow.poisson ? gap_ns_ * arrivals_.exponential() : gap_ns_;
    constexpr double beyond_any_run = 1e18;
    next_.at = Time(static_cast<std::int64_t>(std::min(clock_ns_, beyond_any_run)));
    position_ = flow.burst;
  }
  --position_;
  next_.size = flow.min_size == flow.max_size
                   ? flow.min_size
                   : static_cast<std::uint32_t>(sizes_.between(flow.min_size, flow.max_size));
}

}  // namespace squall::sim
