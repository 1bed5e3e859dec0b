#include "squall/sim/search/hunt.hpp"

#include <condition_variable>
#include <mutex>

#include "squall/sim/search/corpus.hpp"
#include "squall/sim/system/parallel.hpp"

namespace squall::sim {
namespace {

/// A stint is so many cases of one quarry, which one thread runs in turn.
constexpr std::uint64_t stint_cases = 16;
/// A stint goes by what all but so many before it have found, whichever of those are done by now.
/// So many can run at once, and the threads never show.
constexpr std::uint64_t stints_unheeded = 64;

/// A long case costs as much as a few hundred others. Some come early, for the sake of short hunts.
/// The gaps are primes, so that every shard has its share.
bool is_long_round(std::uint64_t round) { return round % (round < 1000 ? 401 : 1999) == 200; }

struct Stint {
  std::vector<std::uint64_t> indexes;
  std::vector<Genes> cases;
  std::vector<Trail> trails;
};

/// What is known of one quarry.
struct Pursuit {
  Corpus corpus;
  std::uint64_t begun = 0;               ///< Stints, which begin in order.
  std::map<std::uint64_t, Stint> ended;  ///< Those that the corpus has yet to hear of.
};

class Hunter {
 public:
  Hunter(const std::vector<Quarry>& quarries, const Hunt& plan)
      : quarries_(quarries),
        plan_(plan),
        pursuits_(quarries.size()),
        bag_{0, std::vector<std::optional<Catch>>(quarries.size()),
             std::vector<std::uint64_t>(quarries.size()),
             std::vector<std::uint64_t>(quarries.size())} {}

  Bag run() {
    for_each_index(UINT64_MAX, plan_.jobs, [&](std::uint64_t task) {
      try {
        return run_stint(task % quarries_.size(), task / quarries_.size());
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
  /// A shard takes whole rounds, so that it meets every quarry.
  [[nodiscard]] std::uint64_t index_of(std::size_t quarry, std::uint64_t own_round) const {
    return (own_round * plan_.shard.count + plan_.shard.index - 1) * quarries_.size() + quarry;
  }
  [[nodiscard]] bool has_failed_before(std::size_t quarry, std::uint64_t index) const {
    const std::optional<Catch>& caught = bag_.failing[quarry];
    return caught && caught->index < index;
  }

  bool run_stint(std::size_t quarry, std::uint64_t number) {
    const std::uint64_t first = index_of(quarry, number * stint_cases);
    if (first >= plan_.cases) return false;
    Pursuit& pursuit = pursuits_[quarry];
    std::unique_lock lock(mutex_);
    const auto is_moot = [&] { return is_abandoned_ || has_failed_before(quarry, first); };
    changed_.wait(lock, [&] {
      return is_moot() ||
             (pursuit.begun == number &&
              (number < stints_unheeded || pursuit.ended.contains(number - stints_unheeded)));
    });
    if (is_moot()) return true;
    Stint stint = begin(quarry, number);
    changed_.notify_all();

    lock.unlock();
    stint.trails = try_cases(quarries_[quarry], stint.cases, plan_.ends);
    lock.lock();

    count(quarry, stint);
    pursuit.ended.emplace(number, std::move(stint));
    changed_.notify_all();
    const bool any_left =
        std::ranges::any_of(bag_.failing, [](const auto& caught) { return !caught; });
    if (plan_.progress) plan_.progress(bag_.cases_run);
    return any_left && std::chrono::steady_clock::now() < plan_.ends;
  }

  Stint begin(std::size_t quarry, std::uint64_t number) {
    Pursuit& pursuit = pursuits_[quarry];
    ++pursuit.begun;
    if (number >= stints_unheeded) {
      const Stint heeded = std::move(pursuit.ended.extract(number - stints_unheeded).mapped());
      for (std::size_t i = 0; plan_.is_steered && i < heeded.trails.size(); ++i) {
        // It would always be kept, and its variations would take all the time.
        if (!heeded.cases[i].is_long()) pursuit.corpus.consider(heeded.cases[i], heeded.trails[i]);
      }
    }
    Stint stint;
    for (std::uint64_t round = number * stint_cases; round < (number + 1) * stint_cases; ++round) {
      const std::uint64_t index = index_of(quarry, round);
      if (index >= plan_.cases) break;
      stint.indexes.push_back(index);
      stint.cases.push_back(genes_for(index, pursuit.corpus));
    }
    return stint;
  }

  [[nodiscard]] Genes genes_for(std::uint64_t index, const Corpus& corpus) const {
    if (is_long_round(index / quarries_.size())) return fresh_genes(plan_.seed, index).made_long();
    Random random = Random(plan_.seed).named("steering").numbered(index);
    const Genes* const parent = random.chance(0.5) ? corpus.pick(random) : nullptr;
    return parent == nullptr ? fresh_genes(plan_.seed, index) : parent->varied(random);
  }

  void count(std::size_t quarry, const Stint& stint) {
    if (stint.trails.empty()) return;
    bag_.finished[quarry] += stint.trails.size();
    bag_.cases_run += stint.trails.size();
    for (const Trail& trail : stint.trails) bag_.delivered[quarry] += trail.delivered;
    const std::size_t last = stint.trails.size() - 1;
    if (stint.trails[last].failed && !has_failed_before(quarry, stint.indexes[last]))
      bag_.failing[quarry] = {stint.indexes[last], stint.cases[last]};
  }

  const std::vector<Quarry>& quarries_;
  const Hunt& plan_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_abandoned_ = false;
  std::vector<Pursuit> pursuits_;
  Bag bag_;
};

}  // namespace

Bag hunt(const std::vector<Quarry>& quarries, const Hunt& plan) {
  return Hunter(quarries, plan).run();
}

}  // namespace squall::sim
