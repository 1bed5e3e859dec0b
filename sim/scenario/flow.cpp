#include "squall/sim/scenario/flow.hpp"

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

std::int64_t Flow::period_in_ticks(Duration tick) const {
  if (!listed.empty()) return 0;
  const double ticks = 1e9 * burst / rate / static_cast<double>(tick.count());
  const double whole = std::round(ticks);
  // So 33ms is a tick of a flow of 30 a second.
  return std::abs(ticks - whole) <= std::min(0.011 * whole, 0.05) ? static_cast<std::int64_t>(whole)
                                                                  : 0;
}

double Flow::mean_size() const {
  if (size_classes.empty()) return (min_size + max_size) / 2.0;
  double bytes = 0;
  double weights = 0;
  for (const auto& [min, max, weight] : size_classes) {
    bytes += weight * (min + max) / 2;
    weights += weight;
  }
  return bytes / weights;
}

Source::Source(const Flow& flow, std::uint64_t seed, std::uint32_t client, Frames frames,
               Duration lag)
    : flow_(&flow),
      arrivals_(Random(seed)
                    .named("flow")
                    .named(flow.name)
                    .numbered(flow.stagger ? 0 : client)
                    .named("arrivals")),
      sizes_(Random(seed).named("flow").named(flow.name).numbered(client).named("sizes")),
      frames_(frames),
      gap_ns_(flow.listed.empty() ? 1e9 * flow.burst / flow.rate : 0),
      clock_ns_(static_cast<double>(((flow.listed.empty() ? flow.at : 0ns) + lag).count())),
      client_(client) {
  const auto phase = [&] { return flow.stagger ? 0 : arrivals_.uniform(); };
  if (flow.arrival == Flow::Arrival::after_reply) {
    clock_ns_ -= gap_ns_;
    resume(flow.at + lag);
    return;
  }
  if (flow.is_poisson()) {
    coming_gaps_ = arrivals_.exponential();
  } else if (!is_on_ticks()) {
    clock_ns_ += std::floor(gap_ns_ * phase()) - gap_ns_;
  } else if (flow.listed.empty()) {
    const auto tick_ns = static_cast<double>(frames.tick.count());
    if (const std::int64_t ticks = flow.period_in_ticks(frames.tick); ticks > 0)
      gap_ns_ = tick_ns * static_cast<double>(ticks);
    const Time first_tick = frames.start + round_up(flow.at + lag - frames.start, frames.tick);
    clock_ns_ = static_cast<double>(first_tick.count()) +
                tick_ns * std::floor(gap_ns_ / tick_ns * phase()) - gap_ns_;
  }
  advance();
}

void Source::advance() {
  if (!flow_->listed.empty() || flow_->arrival == Flow::Arrival::after_reply) {
    advance_in_list();
    return;
  }
  while (position_ == 0) start_burst();
  --position_;
  next_.size = draw_size();
}

/// The clock holds the lag.
[[gnu::noinline]] void Source::advance_in_list() {
  const std::vector<Creation>& listed = flow_->listed;
  do {
    next_ = position_ < listed.size() ? listed[position_++] : Creation{};
  } while (next_.client != Creation::each_client && next_.client != client_);
  if (next_.at == never) return;
  next_.at += Duration(static_cast<std::int64_t>(clock_ns_));
  if (next_.size == 0) next_.size = draw_size();
}

/// The gap is the least round trip, and binds only where a link without delay would stop the clock.
void Source::resume(Time now) {
  next_ = {std::max(now, Time(std::llround(clock_ns_ + gap_ns_))), draw_size()};
  clock_ns_ = static_cast<double>(next_.at.count());
}

void Source::start_burst() {
  clock_ns_ += flow_->is_poisson() ? gap_ns_ * std::exchange(coming_gaps_, arrivals_.exponential())
                                   : gap_ns_;
  constexpr double beyond_any_run = 1e18;
  next_.at = Time(static_cast<std::int64_t>(std::min(clock_ns_, beyond_any_run)));
  if (is_on_ticks()) next_.at = frames_.start + round_up(next_.at - frames_.start, frames_.tick);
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
