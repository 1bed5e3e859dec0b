#include "squall/sim/experiments/hunt/hunt.hpp"

#include <condition_variable>
#include <mutex>

#include "squall/sim/base/parallel.hpp"
#include "squall/sim/experiments/hunt/corpus.hpp"

namespace squall::sim {
namespace {

/// A stint goes by what all but so many before it have found, whichever of those are done by now.
/// So many can run at once, and the threads never show.
constexpr std::uint64_t stints_unheeded = 64;

/// A long case costs as much as a few hundred others. Some come early, for the sake of short hunts.
/// The gaps are primes, so that every shard has its share.
bool is_long_round(std::uint64_t round) { return round % (round < 1000 ? 401 : 1999) == 200; }

struct Stint {
  std::vector<std::uint64_t> indexes;
  std::vector<CaseSeed> cases;
  std::vector<CaseOutcome> outcomes;
};

/// What is known of one target.
struct TargetState {
  Corpus corpus;
  std::uint64_t begun = 0;               ///< Stints, which begin in order.
  std::map<std::uint64_t, Stint> ended;  ///< Those that the corpus has yet to hear of.
};

class Hunter {
 public:
  Hunter(const std::vector<HuntTarget>& targets, const Hunt& plan)
      : targets_(targets),
        plan_(plan),
        pursuits_(targets.size()),
        bag_{0, std::vector<std::optional<FailingCase>>(targets.size()),
             std::vector<std::uint64_t>(targets.size()),
             std::vector<std::uint64_t>(targets.size())} {}

  HuntResult run() {
    for_each_index(UINT64_MAX, plan_.jobs, [&](std::uint64_t task) {
      try {
        return run_stint(task % targets_.size(), task / targets_.size());
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        is_abandoned_ = true;
        changed_.notify_all();
        throw;
      }
    });
    return std::move(bag_);
  }

 private:
  /// A shard takes whole rounds, so that it meets every target.
  [[nodiscard]] std::uint64_t index_of(std::size_t target, std::uint64_t own_round) const {
    return (own_round * plan_.shard.count + plan_.shard.index - 1) * targets_.size() + target;
  }
  [[nodiscard]] bool has_failed_before(std::size_t target, std::uint64_t index) const {
    const std::optional<FailingCase>& caught = bag_.failing[target];
    return caught && caught->index < index;
  }

  bool run_stint(std::size_t target, std::uint64_t number) {
    const std::uint64_t first = index_of(target, number * stint_cases_);
    if (first >= plan_.cases) return false;
    TargetState& pursuit = pursuits_[target];
    std::unique_lock lock(mutex_);
    const auto is_moot = [&] { return is_abandoned_ || has_failed_before(target, first); };
    changed_.wait(lock, [&] {
      return is_moot() ||
             (pursuit.begun == number &&
              (number < stints_unheeded || pursuit.ended.contains(number - stints_unheeded)));
    });
    if (is_moot()) return true;
    Stint stint = begin(target, number);
    changed_.notify_all();

    lock.unlock();
    stint.outcomes = try_cases(targets_[target], stint.cases, plan_.ends);
    lock.lock();

    count(target, stint);
    pursuit.ended.emplace(number, std::move(stint));
    changed_.notify_all();
    const bool any_left =
        std::ranges::any_of(bag_.failing, [](const auto& caught) { return !caught; });
    if (plan_.progress) plan_.progress(bag_.cases_run);
    return any_left && std::chrono::steady_clock::now() < plan_.ends;
  }

  Stint begin(std::size_t target, std::uint64_t number) {
    TargetState& pursuit = pursuits_[target];
    ++pursuit.begun;
    if (number >= stints_unheeded) {
      const Stint heeded = std::move(pursuit.ended.extract(number - stints_unheeded).mapped());
      for (std::size_t i = 0; plan_.is_steered && i < heeded.outcomes.size(); ++i) {
        // It would always be kept, and its variations would take all the time.
        if (!heeded.cases[i].is_long())
          pursuit.corpus.consider(heeded.cases[i], heeded.outcomes[i]);
      }
    }
    Stint stint;
    for (std::uint64_t round = number * stint_cases_; round < (number + 1) * stint_cases_;
         ++round) {
      const std::uint64_t index = index_of(target, round);
      if (index >= plan_.cases) break;
      stint.indexes.push_back(index);
      stint.cases.push_back(genes_for(index, pursuit.corpus));
    }
    return stint;
  }

  [[nodiscard]] CaseSeed genes_for(std::uint64_t index, const Corpus& corpus) const {
    if (!has_programs_ && is_long_round(index / targets_.size()))
      return fresh_case_seed(plan_.seed, index).made_long();
    Random random = Random(plan_.seed).named("steering").numbered(index);
    const CaseSeed* const parent = random.chance(0.5) ? corpus.pick(random) : nullptr;
    return parent == nullptr ? fresh_case_seed(plan_.seed, index) : parent->varied(random);
  }

  void count(std::size_t target, const Stint& stint) {
    if (stint.outcomes.empty()) return;
    bag_.finished[target] += stint.outcomes.size();
    bag_.cases_run += stint.outcomes.size();
    for (const CaseOutcome& outcome : stint.outcomes) bag_.delivered[target] += outcome.delivered;
    const std::size_t last = stint.outcomes.size() - 1;
    if (stint.outcomes[last].failed && !has_failed_before(target, stint.indexes[last]))
      bag_.failing[target] = {stint.indexes[last], stint.cases[last]};
  }

  const std::vector<HuntTarget>& targets_;
  const Hunt& plan_;
  bool has_programs_ = targets_[0].scenario().has_programs();
  /// A stint is so many cases of one target, which one thread runs in turn.
  std::uint64_t stint_cases_ = has_programs_ ? 1 : 16;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_abandoned_ = false;
  std::vector<TargetState> pursuits_;
  HuntResult bag_;
};

}  // namespace

HuntResult hunt(const std::vector<HuntTarget>& targets, const Hunt& plan) {
  return Hunter(targets, plan).run();
}

}  // namespace squall::sim
