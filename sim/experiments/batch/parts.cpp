#include "squall/sim/experiments/batch/parts.hpp"

#include <atomic>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/parallel.hpp"

namespace squall::sim {

std::vector<ClientRange> cut_into_parts(std::uint32_t clients, std::uint32_t each) {
  std::vector<ClientRange> parts;
  for (std::uint32_t begin = 0; begin < clients; begin += each)
    parts.push_back({begin, std::min(begin + each, clients)});
  return parts;
}

bool PartTallies::add(Simulation& ended) {
  const reports::Tally own = ended.collect();
  const std::scoped_lock lock(mutex_);
  sum_.merge(own);
  held_bytes_ += ended.peak_held_bytes();
  // Unchecked damage can misroute, and the limit on memory and the first violation are shared.
  are_independent_ = !sum_.counters.contains("damage_unchecked") &&
                     held_bytes_ <= Simulation::max_held_bytes && sum_.violations.empty();
  return are_independent_;
}

std::optional<reports::Tally> run_apart(const RunSpec& spec, const Hooks& hooks) {
  constexpr std::uint32_t few = 8;
  const std::vector<ClientRange> parts = cut_into_parts(spec.clients.end, few);
  if (parts.size() < 2 || hooks.observer) return std::nullopt;

  PartTallies tallies;
  std::atomic<bool> are_coupled = false;
  std::mutex mutex;
  double done = 0;
  for_each_index(parts.size(), hooks.jobs, [&](std::uint64_t index) {
    Hooks own{.every_tick = hooks.every_tick, .most_backlog = hooks.most_backlog};
    if (hooks.progress) {
      own.progress = [&, own_share = 0.0](double share) mutable {
        const std::scoped_lock lock(mutex);
        done += share - std::exchange(own_share, share);
        hooks.progress(done / static_cast<double>(parts.size()));
      };
    }
    Simulation simulation({spec.scenario, spec.protocol, spec.seed, parts[index]}, own);
    if (simulation.couples_clients()) {
      are_coupled = true;
      return false;
    }
    simulation.run_to_end();
    return tallies.add(simulation);
  });
  if (interrupted()) throw Interrupted();
  if (are_coupled || !tallies.are_independent()) return std::nullopt;
  return Meter::conclude(std::move(tallies.sum()), spec.scenario, spec.seed);
}

}  // namespace squall::sim
