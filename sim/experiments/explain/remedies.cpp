#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/game_answer.hpp"
#include "squall/sim/experiments/explain/best_value.hpp"
#include "squall/sim/experiments/explain/climb.hpp"
#include "squall/sim/experiments/explain/remedy_names.hpp"

namespace squall::sim {
namespace {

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

/// The group that loses most of its share within any deadline, if any loses a great deal.
std::string price_in_time(const Trial& trial, const Trial& before) {
  const auto& groups = trial.cell.tally.groups;
  const auto& deadlines = trial.plan.scenario().deadlines;
  double largest = 0.1;
  std::string text;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (std::size_t i = 0; i < deadlines.size(); ++i) {
      const auto share_in = [&](const Trial& each) {
        const reports::Traffic& traffic = each.cell.tally.groups[group].traffic;
        return reports::ratio(traffic.within[i].count, traffic.messages.sent);
      };
      if (share_in(before) - share_in(trial) < largest) continue;
      largest = share_in(before) - share_in(trial);
      text = fmt::format("{} share within {} falls from {} to {}",
                         groups.size() > 1 ? trial.cell.group_names[group] + "'s" : "the",
                         deadlines[i].label, reports::percent(share_in(before)),
                         reports::percent(share_in(trial)));
    }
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
  // With deadlines of their own, flows are held to those alone.
  if (all.back().empty() && !trial.plan.scenario().has_flow_deadlines())
    all.back() = price_in_time(trial, before);
  std::erase(all, "");
  return reports::listed(all);
}

Remedy named_remedy(const Change& change, const Scenario& scenario) {
  return {.settings = change,
          .name = name_of_change(change, scenario, scenario.protocols[0]),
          .changes_game = changes_game(change)};
}

/// A change that has been run in full.
struct Finalist {
  const Prospect* prospect;
  Trial trial;
};

std::vector<Finalist> run_in_full(const Search& search, const std::vector<Prospect>& prospects) {
  VariantRunner& runner = search.runner;
  std::vector<Variant> variants(prospects.size());
  std::ranges::transform(prospects, variants.begin(), &Prospect::variant);
  std::vector<Trial> trials = runner.run(std::move(variants), runner.full_size(), 0.9);
  std::vector<Finalist> finalists;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].flawed() == 0 &&
        (search.as_written.flawed() > 0 ||
         runner.metric().is_visibly_better(trials[i].value(), search.as_written.value())))
      finalists.push_back({&prospects[i], std::move(trials[i])});
  }
  return finalists;
}

Prescription confirm(const Search& search, const std::vector<Finalist>& finalists, Seeds seeds) {
  VariantRunner& runner = search.runner;
  const reports::Metric& metric = runner.metric();
  std::vector<Variant> variants;
  variants.reserve(finalists.size() + 1);
  for (const Finalist& each : finalists) variants.push_back(each.prospect->variant);
  variants.push_back({"", runner.as_written()});
  const std::vector<Trial> fresh = runner.run(std::move(variants), {seeds}, 1);
  const Trial& before = fresh.back();

  Prescription prescription;
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    if (fresh[i].flawed() > 0) continue;
    const Trial& own = finalists[i].trial;
    const Change& change = finalists[i].prospect->change;
    Remedy remedy = named_remedy(change, runner.as_written());
    remedy.value = own.value();
    remedy.kbit_per_second = own.cell.kbit_per_second();
    remedy.fresh_before = before.value();
    remedy.fresh_value = fresh[i].value();
    remedy.side_effect = side_effects_of(own, search.as_written);
    if (!prescription.repair && search.as_written.flawed() > 0) prescription.repair = remedy;
    // A longer list of changes must also beat each shorter one that it holds.
    const auto adds_nothing_to = [&](std::size_t simpler) {
      const Change& shorter = finalists[simpler].prospect->change;
      return change.size() > shorter.size() &&
             std::ranges::equal(std::span(change).first(shorter.size()), shorter) &&
             !metric.is_clearly_better(fresh[i].series, fresh[simpler].series);
    };
    if (metric.is_visibly_better(own.value(), search.as_written.value()) &&
        metric.is_clearly_better(fresh[i].series, before.series) &&
        !runner.hides_harm(fresh[i], before) && std::ranges::none_of(kept, adds_nothing_to)) {
      kept.push_back(i);
      prescription.remedies.push_back(remedy);
    }
  }
  return prescription;
}

}  // namespace

Prescription find_remedies(const Search& search, std::optional<Remedy>& likeliest) {
  VariantRunner& runner = search.runner;
  const reports::Metric& metric = runner.metric();
  Climb climb(search);
  for (bool goes_on = true; goes_on;) {
    goes_on = climb.step();
    if (!likeliest && !climb.best().empty())
      likeliest = named_remedy(climb.best(), runner.as_written());
  }
  const std::vector<Finalist> finalists = run_in_full(search, climb.finalists());
  if (finalists.empty()) return {climb.tried()};

  const Seeds seeds = search.fresh_seeds();
  Prescription prescription = confirm(search, finalists, seeds);
  double best_confirmed = 0;
  for (const Remedy& each : prescription.remedies)
    best_confirmed = std::max(best_confirmed,
                              metric.merit(each.value) - metric.merit(search.as_written.value()));
  // Trouble that only some runs meet hides a true gain in the noise of a few.
  const auto promises_much_more = [&](const Finalist& each) {
    const double gain = runner.gain(each.trial, search.as_written);
    return 4 * gain >= search.shortfall(search.as_written) && gain > 1.5 * best_confirmed;
  };
  if (std::ranges::any_of(finalists, promises_much_more))
    prescription = confirm(search, finalists, {seeds.first, 3 * seeds.count});
  prescription.tried = climb.tried();

  std::ranges::stable_sort(prescription.remedies, std::greater{},
                           [&](const Remedy& remedy) { return metric.merit(remedy.value); });
  lead_with_best_value(std::span(prescription.remedies), [&](const Remedy& each) {
    return Bargain{metric.merit(each.value) - metric.merit(search.as_written.value()),
                   each.kbit_per_second, &each.settings};
  });
  return prescription;
}

}  // namespace squall::sim
