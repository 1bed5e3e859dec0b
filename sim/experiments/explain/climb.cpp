#include "squall/sim/experiments/explain/climb.hpp"

#include "squall/sim/experiments/explain/best_value.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"

namespace squall::sim {

Climb::Climb(const Search& search)
    : search_(search),
      laps_(search.laps),
      steps_(changes_to_try(search.runner, search.as_written.cell)),
      best_{{}, {}, {"", search.runner.as_written()}} {
  for (const TrialSize& lap : laps_) best_.laps.push_back(search.runner.run_as_written(lap));
}

bool Climb::step() {
  constexpr int most_steps = 4;
  std::vector<Prospect> better = race();
  if (better.empty() && had_hope_ && steps_taken_ == 0 && laps_[0].duration) {
    // The short run had some trouble of its own.
    laps_.erase(laps_.begin());
    best_.laps.erase(best_.laps.begin());
    harmful_.clear();
    tried_ = 0;
    better = race();
  }
  if (better.empty()) return false;
  const bool was_sound = best_.laps.back().flawed() == 0;
  if (steps_taken_ > 0 && was_sound &&
      20 * gain_of(better[0]) < search_.shortfall(best_.laps.back()))
    return false;
  add_finalists(better);
  best_ = better[0];
  choose_next_steps(better);
  const Trial& reached = best_.laps.back();
  const bool has_room = search_.runner.metric().is_visibly_better(search_.floor, reached.value()) &&
                        (!search_.as_written.value() ||
                         50 * search_.shortfall(reached) > search_.shortfall(search_.as_written));
  return ++steps_taken_ < most_steps && (has_room || reached.flawed() > 0);
}

std::vector<Prospect> Climb::race() {
  VariantRunner& runner = search_.runner;
  std::vector<Prospect> prospects;
  for (Change step : steps_) {
    std::erase_if(
        step, [&](const std::string& each) { return std::ranges::count(best_.change, each) > 0; });
    if (step.empty()) continue;
    Change change = best_.change;
    change.insert(change.end(), step.begin(), step.end());
    if (auto variant = overlap(best_.change, step) ? std::nullopt : runner.with(change))
      prospects.push_back({change, step, std::move(*variant)});
  }
  for (std::size_t lap = 0; lap < laps_.size(); ++lap) {
    const bool is_last = lap + 1 == laps_.size();
    std::vector<Variant> variants(prospects.size());
    std::ranges::transform(prospects, variants.begin(), &Prospect::variant);
    const double done = std::min(0.5 + 0.17 * steps_taken_, 0.7) + (is_last ? 0.05 : 0);
    std::vector<Trial> trials = runner.run(std::move(variants), laps_[lap], done);
    for (std::size_t i = 0; i < trials.size(); ++i)
      prospects[i].laps.push_back(std::move(trials[i]));
    if (lap == 0) note_first_lap(prospects);
    std::erase_if(prospects, [&](const Prospect& each) {
      return is_last ? !improves(each) : is_hopeless(each);
    });
    drop_needlessly_long(prospects);
    std::ranges::stable_sort(prospects, {}, [&](const Prospect& each) {
      return std::pair(flawed(each, lap), -runner.metric().merit(each.laps.back().value()));
    });
    if (!is_last) keep_likeliest(prospects);
    if (!is_last) had_hope_ = !prospects.empty();
  }
  const auto first_flawed = std::ranges::find_if(
      prospects, [](const Prospect& each) { return each.laps.back().flawed() > 0; });
  lead_with_best_value(std::span(prospects.begin(), first_flawed), [&](const Prospect& each) {
    return Bargain{gain_of(each), each.laps.back().cell.kbit_per_second(), &each.change};
  });
  return prospects;
}

void Climb::note_first_lap(const std::vector<Prospect>& prospects) {
  for (const Prospect& each : prospects) {
    tried_ += each.laps[0].went_just_like(best_.laps[0]) ? 0 : 1;
    if (flawed(best_, 0) == 0 && -4 * gain_of(each) > search_.shortfall(best_.laps[0]))
      harmful_.push_back(each.last_step);
  }
}

bool Climb::is_hopeless(const Prospect& prospect) const {
  const Trial& trial = prospect.laps[0];
  const Trial& before = best_.laps[0];
  if (best_.laps.back().flawed() > 0) return flawed(prospect, 0) > flawed(best_, 0);
  if (trial.went_just_like(before) || flawed(prospect, 0) > 0) return true;
  const std::optional<double> value = trial.value();
  if (!value || !before.value()) return false;
  const reports::Metric& metric = search_.runner.metric();
  const double luck = search_.luck_at(laps_[0]);
  return !metric.is_visibly_better(*value + (metric.more_is_better ? luck : -luck), before.value());
}

bool Climb::improves(const Prospect& prospect) const {
  const Trial& trial = prospect.laps.back();
  const Trial& before = best_.laps.back();
  // Skipping an event is no remedy for it.
  if (trial.cell.untested.size() > before.cell.untested.size()) return false;
  if (trial.flawed() != before.flawed()) return trial.flawed() < before.flawed();
  return search_.runner.metric().is_visibly_better(trial.value(), before.value()) &&
         !search_.runner.hides_harm(trial, before);
}

/// Those that also change the game, where a part that does not gives nearly as much.
void Climb::drop_needlessly_long(std::vector<Prospect>& prospects) const {
  std::vector<Change> needless;
  for (const Prospect& whole : prospects) {
    const auto does_as_well = [&](const Prospect& part) {
      const std::size_t lap = part.laps.size() - 1;
      return !changes_game(part.last_step) &&
             std::ranges::all_of(part.last_step,
                                 [&](const std::string& each) {
                                   return std::ranges::count(whole.last_step, each) > 0;
                                 }) &&
             flawed(part, lap) <= flawed(whole, lap) && gain_of(part) >= 0.8 * gain_of(whole);
    };
    if (changes_game(whole.last_step) && std::ranges::any_of(prospects, does_as_well))
      needless.push_back(whole.last_step);
  }
  std::erase_if(prospects, [&](const Prospect& each) {
    return std::ranges::count(needless, each.last_step) > 0;
  });
}

/// The few best, with at most two for one key; and any that gains half as much for less bandwidth.
void Climb::keep_likeliest(std::vector<Prospect>& prospects) const {
  constexpr std::size_t few = 6;
  // Unless the first lap shows the flaw, it cannot tell what mends it.
  const bool is_mending = best_.laps.back().flawed() > 0;
  if (prospects.empty() || (is_mending && flawed(best_, 0) == 0)) return;
  const double most = gain_of(prospects[0]);
  const double luck = search_.luck_at(laps_[0]);
  double least_kbit = HUGE_VAL;
  std::size_t honest = 0;
  std::vector<Prospect> kept;
  for (Prospect& each : prospects) {
    const Trial& trial = each.laps[0];
    const auto has_its_key = [&](const Prospect& other) {
      return overlap(other.last_step, each.last_step);
    };
    const auto went_alike = [&](const Prospect& other) {
      return other.laps[0].went_just_like(trial);
    };
    const bool is_likely = honest < few && std::ranges::count_if(kept, has_its_key) < 2 &&
                           (is_mending || 4 * (gain_of(each) + luck) >= most);
    const bool is_cheap =
        2 * gain_of(each) >= most && 1.05 * trial.cell.kbit_per_second() < least_kbit;
    if ((!is_likely && !is_cheap) || std::ranges::any_of(kept, went_alike)) continue;
    if (is_mending || !search_.runner.hides_harm(trial, best_.laps[0])) {
      ++honest;
      least_kbit = std::min(least_kbit, trial.cell.kbit_per_second());
    }
    kept.push_back(std::move(each));
  }
  prospects = std::move(kept);
}

/// Several from the first step that gets anywhere, each for other keys; and then each step's best.
void Climb::add_finalists(const std::vector<Prospect>& better) {
  constexpr std::size_t most_alternatives = 3;
  const std::size_t first = finalists_.size();
  const std::size_t most = first == 0 ? most_alternatives : first + 1;
  const bool is_mending = best_.laps.back().flawed() > 0;
  for (const Prospect& each : better) {
    const auto repeats = [&](const Prospect& kept) {
      return overlap(kept.last_step, each.last_step);
    };
    if (each.laps.back().flawed() == 0 && finalists_.size() < most &&
        (is_mending || 4 * gain_of(each) >= gain_of(better[0])) &&
        std::ranges::none_of(std::span(finalists_).subspan(first), repeats))
      finalists_.push_back(each);
  }
}

/// What does nothing alone may help beside the first change, but is not tried a third time.
void Climb::choose_next_steps(const std::vector<Prospect>& better) {
  if (steps_taken_ > 0) {
    steps_.resize(better.size());
    std::ranges::transform(better, steps_.begin(), &Prospect::last_step);
    return;
  }
  Trial& reached = best_.laps.back();
  analyse(reached.plan, reached.cell);
  for (const Change& change : changes_to_try(search_.runner, reached.cell)) {
    if (std::ranges::count(steps_, change) == 0) steps_.push_back(change);
  }
  std::erase_if(steps_, [&](const Change& step) { return std::ranges::count(harmful_, step) > 0; });
}

}  // namespace squall::sim
