#include "squall/sim/search/hunt.hpp"

#include <mutex>
#include <nlohmann/json.hpp>

#include "squall/sim/system/parallel.hpp"

namespace squall::sim {

Bag hunt(const std::vector<Quarry>& quarries, const Hunt& plan) {
  Bag bag{0, std::vector<std::optional<std::uint64_t>>(quarries.size()),
          std::vector<std::uint64_t>(quarries.size())};
  std::mutex mutex;
  // A shard takes whole rounds, so that it meets every quarry.
  for_each_index(UINT64_MAX, plan.jobs, [&](std::uint64_t own_index) {
    const std::size_t quarry = own_index % quarries.size();
    const std::uint64_t round =
        own_index / quarries.size() * plan.shard.count + plan.shard.index - 1;
    const std::uint64_t index = round * quarries.size() + quarry;
    std::unique_lock lock(mutex);
    if (index >= plan.cases) return false;
    if (bag.failing[quarry].value_or(UINT64_MAX) < index) return true;
    lock.unlock();
    const reports::Tally tally = quarries[quarry].run(quarries[quarry].generate(plan.seed, index));
    lock.lock();
    ++bag.cases_run;
    bag.delivered[quarry] += tally.all.messages.delivered;
    if (!tally.violations.empty())
      bag.failing[quarry] = std::min(index, bag.failing[quarry].value_or(index));
    const bool any_left = std::ranges::count(bag.failing, std::optional<std::uint64_t>()) > 0;
    return any_left && (!plan.keep_going || plan.keep_going(bag.cases_run));
  });
  return bag;
}

}  // namespace squall::sim
