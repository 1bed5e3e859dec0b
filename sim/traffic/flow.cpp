#include "squall/sim/traffic/flow.hpp"

#include <cmath>
#include <utility>

namespace squall::sim {
namespace {

SizeClass draw_size_class(const std::vector<SizeClass>& classes, Random& random) {
  double total = 0;
  for (const SizeClass& each : classes) total += each.weight;
  double rest = total * random.uniform();
  for (const SizeClass& each : classes) {
    rest -= each.weight;
    if (rest < 0) return each;
  }
  return classes.back();
}

}  // namespace

Source::Source(const Flow& flow, const Random& random, std::uint32_t client)
    : flow_(&flow),
      arrivals_(random.named("arrivals")),
      sizes_(random.named("sizes")),
      gap_ns_(flow.listed.empty() ? 1e9 * flow.burst / flow.rate : 0),
      clock_ns_(flow.poisson ? 0 : std::floor(gap_ns_ * arrivals_.uniform()) - gap_ns_),
      client_(client) {
  if (flow.poisson) coming_gaps_ = arrivals_.exponential();
  advance();
}

void Source::advance() {
  const Flow& flow = *flow_;
  if (!flow.listed.empty()) {
    do {
      next_ = position_ < flow.listed.size() ? flow.listed[position_++] : Creation{};
    } while (next_.client != Creation::each_client && next_.client != client_);
    return;
  }
  while (position_ == 0) start_burst();
  --position_;
  next_.size = draw_size();
}

void Source::start_burst() {
  clock_ns_ +=
      flow_->poisson ? gap_ns_ * std::exchange(coming_gaps_, arrivals_.exponential()) : gap_ns_;
  constexpr double beyond_any_run = 1e18;
  next_.at = Time(static_cast<std::int64_t>(std::min(clock_ns_, beyond_any_run)));
  owed_ += flow_->burst;
  position_ = static_cast<std::uint32_t>(owed_);
  owed_ -= position_;
}

std::uint32_t Source::draw_size() {
  const auto [min, max, weight] = flow_->size_classes.empty()
                                      ? SizeClass{flow_->min_size, flow_->max_size}
                                      : draw_size_class(flow_->size_classes, sizes_);
  return min == max ? min : static_cast<std::uint32_t>(sizes_.between(min, max));
}

}  // namespace squall::sim
