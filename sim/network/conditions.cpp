#include "squall/sim/network/conditions.hpp"

#include <algorithm>

namespace squall::sim {

double Capacity::mean_bits_per_second() const {
  return trace ? 12e6 * static_cast<double>(trace->size()) / trace->back()
               : static_cast<double>(bits_per_second);
}

std::size_t Capacity::default_queue(std::size_t mtu) const {
  const std::uint64_t bytes =
      trace ? std::uint64_t{trace->size()} * 1500 * 100 / trace->back() : bits_per_second / 80;
  return static_cast<std::size_t>(std::clamp<std::uint64_t>(bytes, 2 * mtu, SIZE_MAX));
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

std::vector<Conditions> Path::states() const {
  std::vector<Conditions> all{usual};
  for (const Phase& phase : timeline) phase.patch.apply_to(all.emplace_back(usual));
  if (spells) spells->patch.apply_to(all.emplace_back(usual));
  return all;
}

std::pair<bool, Time> Period::state_at(Time now) const {
  if (now < at) return {false, at};
  if (length == never) return {true, never};
  const Time start = every == never ? at : now - (now - at) % every;
  if (now < start + length) return {true, start + length};
  return {false, every == never ? never : start + every};
}

}  // namespace squall::sim
