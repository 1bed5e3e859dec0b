#include "squall/sim/network/conditions.hpp"

#include <algorithm>

namespace squall::sim {

Duration Delay::draw_long_tailed(Random& random) const {
  const auto least = static_cast<double>(min.count());
  const auto excess = static_cast<double>((mean - min).count());
  double drawn = 0;
  if (shape == Shape::exponential) {
    drawn = least + excess * random.exponential();
  } else if (shape == Shape::lognormal) {
    drawn = least + excess * portable_exp(random.normal() - 0.5);
  } else {
    drawn = least * portable_exp(random.exponential() * excess / (least + excess));
  }
  return Duration(static_cast<std::int64_t>(std::min(drawn, static_cast<double>(longest.count()))));
}

std::size_t Capacity::default_queue(std::size_t mtu) const {
  return std::max(trace ? trace->size() * 1500 * 100 / trace->back() : bits_per_second / 80,
                  2 * mtu);
}

void Patch::apply_to(Conditions& conditions) const {
  const auto set = [](auto& field, const auto& value) {
    if (value) field = *value;
  };
  set(conditions.mtu, mtu);
  set(conditions.fragment_oversize, fragment_oversize);
  set(conditions.keep_order, keep_order);
  set(conditions.capacity, capacity);
  if (queue) conditions.queue = queue;
  set(conditions.loss, loss);
  set(conditions.duplicate, duplicate);
  set(conditions.corrupt, corrupt);
  set(conditions.delay, delay);
  set(conditions.reorder, reorder);
}

std::pair<bool, Time> Period::state_at(Time now) const {
  if (now < at) return {false, at};
  if (length == never) return {true, never};
  const Time start = every == never ? at : now - (now - at) % every;
  if (now < start + length) return {true, start + length};
  return {false, every == never ? never : start + every};
}

}  // namespace squall::sim
