#include "squall/sim/experiments/batch/run_memory.hpp"

namespace squall::sim {
namespace {

/// Each flow of each group has its own histograms.
std::size_t histogram_sets_in(const reports::Tally& tally) {
  return (tally.flows.size() + 1) * (tally.groups.size() + 1);
}

}  // namespace

reports::Tally RunMemory::recall(const std::string& name, std::uint64_t seed,
                                 const std::function<reports::Tally()>& make) {
  constexpr std::size_t most_weight = 8000;
  std::unique_lock lock(mutex_);
  if (const auto known = tallies_.find({name, seed}); known != tallies_.end()) return known->second;
  lock.unlock();
  reports::Tally tally = make();
  lock.lock();
  if (weight_ < most_weight && tallies_.emplace(std::pair(name, seed), tally).second)
    weight_ += histogram_sets_in(tally);
  return tally;
}

void RunMemory::forget_names_starting(const std::string& prefix) {
  const std::scoped_lock lock(mutex_);
  for (auto each = tallies_.lower_bound({prefix, 0});
       each != tallies_.end() && each->first.first.starts_with(prefix); each = tallies_.erase(each))
    weight_ -= histogram_sets_in(each->second);
}

}  // namespace squall::sim
