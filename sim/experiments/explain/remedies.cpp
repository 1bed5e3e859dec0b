#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/game_answer.hpp"
#include "squall/sim/experiments/batch/laps.hpp"
#include "squall/sim/experiments/explain/changes.hpp"
#include "squall/sim/experiments/explain/remedy_names.hpp"

namespace squall::sim {
namespace {

using reports::Metric;

constexpr int most_steps = 4;
constexpr std::size_t most_alternatives = 4;
constexpr std::uint64_t fewest_fresh_runs = 5;

/// A change, and how it did on the first few seeds.
struct Prospect {
  struct Standing {
    std::optional<double> value;
    double flawed;  ///< How much disqualifies it, summed as fractions.
    std::uint64_t digest;
  };
  [[nodiscard]] double flawed() const { return after_lap.back().flawed; }

  Change change;
  Change last_step;
  Trial trial;
  std::vector<Standing> after_lap{};
};

std::vector<Trial*> trials_of(std::span<Prospect> prospects) {
  std::vector<Trial*> trials;
  for (Prospect& each : prospects) trials.push_back(&each.trial);
  return trials;
}

double flawed_part(const reports::Cell& cell) {
  double sum = 0;
  for (const reports::Flaw& flaw : flaws_of(cell)) sum += reports::ratio(flaw.count, flaw.of);
  return sum;
}

bool hides_harm(const VariantRunner& runner, const Trial& trial, const Trial& before) {
  const auto hidden = runner.metric().blind_spot();
  const auto& deadlines = runner.as_written().deadlines;
  return hidden && hidden->is_much_worse(hidden->of(trial.cell, deadlines),
                                         hidden->of(before.cell, deadlines));
}

bool changes_game(const Change& change) {
  return std::ranges::any_of(
      change, [](const std::string& each) { return !each.starts_with("transports."); });
}

/// What a change gains, and what it costs.
struct Bargain {
  double gain;
  double kbit_per_second;
  const Change* change;
};

/// Puts first the cheapest of those that give most of what the best does. `items` are best first.
template <class Item>
void lead_with_best_value(std::span<Item> items, auto bargain_of) {
  constexpr double most_of_it = 0.8;
  constexpr double much_the_same = 1.05;
  if (items.empty()) return;
  const double enough = most_of_it * bargain_of(items[0]).gain;
  const auto close = std::ranges::find_if(
      items, [&](const Item& each) { return !(bargain_of(each).gain >= enough); });
  if (close == items.begin()) return;
  double least = HUGE_VAL;
  for (const Item& each : std::span(items.begin(), close))
    least = std::min(least, bargain_of(each).kbit_per_second);
  const double best = bargain_of(items[0]).gain;
  const auto chosen = std::ranges::min_element(items.begin(), close, {}, [&](const Item& each) {
    const Bargain own = bargain_of(each);
    return std::tuple(own.kbit_per_second > much_the_same * least, own.gain < 0.97 * best,
                      changes_game(*own.change));
  });
  std::rotate(items.begin(), chosen, chosen + 1);
}

/// Tries each change alone, then each on top of the best, and so on while that gains.
class Climb {
 public:
  Climb(VariantRunner& runner, const Trial& as_written)
      : runner_(runner),
        laps_(laps_up_to(enough_runs(as_written.cell.tally))),
        noise_(std::sqrt(as_written.series.moments.variance)) {
    std::vector<Change> steps = changes_to_try(runner, as_written.cell);
    Prospect best{{}, {}, runner.start(runner.as_written(), runner.own_seeds())};
    for (const std::uint64_t runs : laps_) advance(std::span(&best, 1), runs, 0);
    for (int step = 0; step < most_steps; ++step) {
      std::vector<Prospect> better = step_from(best, steps);
      if (better.empty()) break;
      // What does nothing alone may help beside the first change, but is not tried a third time.
      if (step > 0) {
        steps.resize(better.size());
        std::ranges::transform(better, steps.begin(), &Prospect::last_step);
      }
      best = better.front();
      keep(std::move(better));
    }
  }

  [[nodiscard]] std::size_t tried() const { return tried_; }
  /// The simplest first.
  std::vector<Prospect>& finalists() { return finalists_; }

 private:
  /// Enough messages to tell a change that helps from one that does not.
  static std::uint64_t enough_runs(const reports::Tally& tally) {
    constexpr std::uint64_t messages = 50'000;
    const std::uint64_t runs = 1 + messages * tally.runs / (tally.all.messages.sent + 1);
    return std::min(std::max<std::uint64_t>(runs, 2), tally.runs);
  }

  void advance(std::span<Prospect> prospects, std::uint64_t runs, double share) {
    runner_.run_up_to(runs, trials_of(prospects), share);
    for (Prospect& each : prospects)
      each.after_lap.push_back(
          {each.trial.value(), flawed_part(each.trial.cell), each.trial.cell.tally.digest});
  }

  /// Those that improve on it, best first.
  std::vector<Prospect> step_from(const Prospect& base, const std::vector<Change>& steps) {
    std::vector<Prospect> prospects;
    for (const Change& step : steps) {
      Change change = base.change;
      change.insert(change.end(), step.begin(), step.end());
      if (const auto scenario = overlap(base.change, step) ? std::nullopt : runner_.with(change))
        prospects.push_back({change, step, runner_.start(*scenario, runner_.own_seeds())});
    }
    for (const std::uint64_t runs : laps_) {
      advance(prospects, runs, 0.3 / most_steps / static_cast<double>(laps_.size()));
      const auto is_out = [&](const Prospect& each) {
        return runs < laps_.back() ? is_hopeless(each, base) : !improves(each, base);
      };
      for (const Prospect& each : prospects) {
        const bool has_differed =
            each.trial.cell.tally.digest != base.after_lap[each.after_lap.size() - 1].digest;
        tried_ += has_differed && (runs == laps_.back() || is_out(each)) ? 1 : 0;
      }
      std::erase_if(prospects, is_out);
    }
    std::ranges::stable_sort(prospects, {}, [&](const Prospect& each) {
      return std::pair(each.flawed(), -runner_.metric().merit(each.trial.value()));
    });
    const auto flawed =
        std::ranges::find_if(prospects, [](const Prospect& each) { return each.flawed() > 0; });
    lead_with_best_value(std::span(prospects.begin(), flawed), [&](const Prospect& each) {
      return Bargain{
          runner_.metric().merit(each.trial.value()) - runner_.metric().merit(base.trial.value()),
          each.trial.cell.kbit_per_second(), &each.change};
    });
    return prospects;
  }

  [[nodiscard]] bool is_hopeless(const Prospect& next, const Prospect& base) const {
    const std::size_t lap = next.after_lap.size() - 1;
    const Prospect::Standing& beside = base.after_lap[lap];
    if (base.flawed() > 0) return next.flawed() > beside.flawed;
    if (next.flawed() > 0) return true;
    const std::optional<double> value = next.trial.value();
    if (!value || !beside.value) return false;
    const double luck = room_for_luck(noise_, laps_[lap], laps_.back());
    const Metric& metric = runner_.metric();
    return !metric.is_visibly_better(*value + (metric.more_is_better ? luck : -luck), beside.value);
  }

  [[nodiscard]] bool improves(const Prospect& next, const Prospect& base) const {
    // Skipping an event is no remedy for it.
    if (next.trial.cell.untested.size() > base.trial.cell.untested.size()) return false;
    if (next.flawed() != base.flawed()) return next.flawed() < base.flawed();
    return runner_.metric().is_visibly_better(next.trial.value(), base.trial.value()) &&
           !hides_harm(runner_, next.trial, base.trial);
  }

  /// Several from the first step that gets anywhere, each for other keys; and then each step's
  /// best.
  void keep(std::vector<Prospect> better) {
    const std::size_t most = finalists_.empty() ? most_alternatives : finalists_.size() + 1;
    const std::size_t first = finalists_.size();
    for (Prospect& each : better) {
      const auto repeats = [&](const Prospect& kept) {
        return overlap(kept.last_step, each.last_step);
      };
      if (each.flawed() == 0 && finalists_.size() < most &&
          std::ranges::none_of(std::span(finalists_).subspan(first), repeats))
        finalists_.push_back(std::move(each));
    }
  }

  VariantRunner& runner_;
  std::vector<std::uint64_t> laps_;
  double noise_;
  std::size_t tried_ = 0;
  std::vector<Prospect> finalists_;
};

/// The flow that loses most of its share in time, if any loses much.
std::string side_effect_of(const reports::Cell& cell, const reports::Cell& before) {
  const auto in_time = [](const reports::Traffic& flow) {
    return reports::ratio(flow.on_time.value_or(flow.within.back()).count, flow.messages.sent);
  };
  double largest = 0.02;
  std::string text;
  for (std::size_t i = 0; cell.flow_names == before.flow_names && i < cell.tally.flows.size();
       ++i) {
    const double was = in_time(before.tally.flows[i]);
    const double is = in_time(cell.tally.flows[i]);
    if (was - is < largest) continue;
    largest = was - is;
    text = fmt::format("{} in time falls from {} to {}", cell.flow_names[i], reports::percent(was),
                       reports::percent(is));
  }
  return text;
}

/// What the players pay for a change to the game, if anything.
std::string price_in_game(const Trial& trial, const Trial& before) {
  const auto& rules = trial.plan.scenario().game;
  const auto& old_rules = before.plan.scenario().game;
  const auto game = trial.cell.tally.game();
  if (!rules || !old_rules || !game) return "";
  std::vector<std::string> prices;
  if (rules->lag() > old_rules->lag())
    prices.push_back(
        fmt::format("inputs show {} ms later", (rules->lag() - old_rules->lag() + 500us) / 1ms));
  if (const auto& turns = game->lockstep; turns && turns->late_inputs > 0)
    prices.push_back(reports::tell_late_inputs(trial.cell) + " are left out");
  return reports::listed(prices);
}

/// What a flow loses by no longer being resent.
std::string price_in_losses(const Trial& trial, const Trial& before) {
  const std::vector<Flow>& flows = trial.plan.scenario().flows;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    const reports::Traffic& flow = trial.cell.tally.flows[i];
    if (flows[i].reliability != before.plan.scenario().flows[i].reliability &&
        flow.remainder.lost > 0)
      return fmt::format("{} of {} never arrives",
                         reports::percent(reports::ratio(flow.remainder.lost, flow.messages.sent)),
                         flows[i].name);
  }
  return "";
}

std::string side_effects_of(const Trial& trial, const Trial& before) {
  std::vector<std::string> all{price_in_game(trial, before), price_in_losses(trial, before),
                               side_effect_of(trial.cell, before.cell)};
  std::erase(all, "");
  return reports::listed(all);
}

}  // namespace

Prescription find_remedies(VariantRunner& runner, const Trial& as_written) {
  const Metric& metric = runner.metric();
  if (changes_to_try(runner, as_written.cell).empty()) return {};
  Climb climb(runner, as_written);
  Prescription prescription{climb.tried()};
  std::vector<Prospect>& finalists = climb.finalists();
  if (finalists.empty()) return prescription;

  std::vector<Scenario> variants(finalists.size());
  std::ranges::transform(finalists, variants.begin(),
                         [](const Prospect& each) { return each.trial.plan.scenario(); });
  const Seeds seeds = runner.own_seeds();
  const std::vector<Trial*> own = trials_of(finalists);
  runner.run_up_to(seeds.count, own, 0.13);
  variants.push_back(runner.as_written());
  const std::vector<Trial> fresh = runner.run(
      variants, {seeds.first + seeds.count, std::max(seeds.count, fewest_fresh_runs)}, 0.15);
  const Trial& before = fresh.back();

  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    if (flawed_part(own[i]->cell) > 0 || flawed_part(fresh[i].cell) > 0) continue;
    const Remedy remedy{
        finalists[i].change,
        own[i]->value(),
        own[i]->cell.kbit_per_second(),
        before.value(),
        fresh[i].value(),
        side_effects_of(*own[i], as_written),
        name_of_change(finalists[i].change, runner.as_written(), runner.as_written().protocols[0]),
        changes_game(finalists[i].change)};
    if (!prescription.repair && flawed_part(as_written.cell) > 0) prescription.repair = remedy;
    // A longer list of changes must also beat each shorter one that it holds.
    const auto adds_nothing_to = [&](std::size_t simpler) {
      return finalists[i].change.size() > finalists[simpler].change.size() &&
             std::ranges::equal(
                 std::span(finalists[i].change).first(finalists[simpler].change.size()),
                 finalists[simpler].change) &&
             !metric.is_clearly_better(fresh[i].series, fresh[simpler].series);
    };
    if (metric.is_visibly_better(own[i]->value(), as_written.value()) &&
        metric.is_clearly_better(fresh[i].series, before.series) &&
        !hides_harm(runner, fresh[i], before) && std::ranges::none_of(kept, adds_nothing_to)) {
      kept.push_back(i);
      prescription.remedies.push_back(remedy);
    }
  }
  std::ranges::stable_sort(prescription.remedies, std::greater{},
                           [&](const Remedy& remedy) { return metric.merit(remedy.value); });
  lead_with_best_value(std::span(prescription.remedies), [&](const Remedy& each) {
    return Bargain{metric.merit(each.value) - metric.merit(as_written.value()),
                   each.kbit_per_second, &each.settings};
  });
  return prescription;
}

}  // namespace squall::sim
