#include "squall/sim/experiments/hunt/corpus.hpp"

namespace squall::sim {

void Corpus::consider(const CaseSeed& case_seed, const CaseOutcome& outcome) {
  constexpr std::size_t most = 20'000;
  if (kept_.size() == most) return;
  const std::size_t known = seen_.size();
  for (const Reach& reach : outcome.reaches) {
    if (seen_.insert(reach).second && reach.measure == recovery_measure)
      slowest_[reach.level] = kept_.size();
  }
  if (seen_.size() > known) kept_.push_back(case_seed);
}

const CaseSeed* Corpus::pick(Random& random) const {
  if (kept_.empty()) return nullptr;
  if (random.chance(0.5)) return &kept_[random.below(kept_.size())];
  const std::size_t rank = random.below(std::min<std::size_t>(slowest_.size(), 4));
  return &kept_[std::next(slowest_.begin(), static_cast<std::ptrdiff_t>(rank))->second];
}

}  // namespace squall::sim
