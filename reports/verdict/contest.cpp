#include "squall/reports/verdict/contest.hpp"

#include "squall/reports/result/flaws.hpp"

namespace squall::reports {
namespace {

using Outcome = Contest::Outcome;
/// The first at which the runs show a leader decides.
using Yardsticks = std::vector<std::shared_ptr<const FigureComparison>>;

Cells those(Cells cells, auto holds) {
  std::erase_if(cells, [&](const Cell* cell) { return !holds(cell); });
  return cells;
}

Lead best_two(const Cells& cells, const Yardsticks::value_type& by) {
  const Cells ranked = by->best_first(cells);
  return {ranked[0], ranked[1], by};
}

/// The largest clear lead that any of `others` has over the cell.
std::optional<Lead> largest_lead_over(const Cell* cell, const Cells& others,
                                      const Yardsticks& yardsticks) {
  std::optional<Lead> largest;
  for (const auto& by : yardsticks) {
    for (const Cell* other : others) {
      const Lead lead{other, cell, by};
      // Some quantile of latency is nearly always a little behind.
      const bool is_slight = by->metric().unit == Metric::Unit::milliseconds &&
                             yardsticks.size() > 1 &&
                             by->of(cell) < by->of(other).value_or(0) + by->tolerance(other, cell);
      if (!is_slight && lead.size() > (largest ? largest->size() : 0) && by->is_clear(other, cell))
        largest = lead;
    }
  }
  return largest;
}

/// Of rivals none of which is clearly ahead of another.
Contest undecided(Cells rivals, const Yardsticks& yardsticks) {
  Contest contest{Outcome::level, best_two(rivals, yardsticks[0])};
  // One lead over the next best would settle it. Failing that, every doubt must go.
  std::optional<std::pair<bool, double>> decisive;
  for (const auto& by : yardsticks) {
    const Cells ranked = by->best_first(rivals);
    if (contest.outcome == Outcome::level && contest.lead.by->is_hardly_met(contest.lead.ahead))
      contest.lead = {ranked[0], ranked[1], by};
    for (const Cell* other : std::span(ranked).subspan(1)) {
      if (by->is_level(ranked[0], other)) continue;
      const auto [runs, is_lead] = by->forecast(ranked[0], other);
      const bool settles = is_lead && runs && other == ranked[1];
      const auto count = static_cast<double>(runs.value_or(UINT64_MAX));
      const std::pair weight{settles, settles ? -count : count};
      if (decisive && weight <= *decisive) continue;
      decisive = weight;
      contest = {.outcome = Outcome::unclear, .lead = {ranked[0], other, by}, .runs_to_tell = runs};
    }
  }
  std::ranges::stable_sort(rivals, {}, &Cell::kbit_per_second);
  contest.rivals = std::move(rivals);
  return contest;
}

Contest decide(const Cells& cells, const Yardsticks& yardsticks) {
  for (const auto& by : yardsticks) {
    const Lead lead = best_two(cells, by);
    if (!by->is_clear(lead.ahead, lead.behind)) continue;
    const auto reverse = largest_lead_over(lead.ahead, cells, yardsticks);
    if (!reverse) return {Outcome::won, lead};
    return {Outcome::trade_off, {lead.ahead, reverse->ahead, by}, *reverse};
  }
  const auto lead_of = [&](const Cell* a, const Cell* b) {
    return largest_lead_over(b, {a}, yardsticks);
  };
  Cells rivals = those(cells, [&](const Cell* cell) {
    return std::ranges::none_of(
        cells, [&](const Cell* other) { return lead_of(other, cell) && !lead_of(cell, other); });
  });
  if (rivals.size() == 1) {
    for (const Cell* other : yardsticks[0]->best_first(cells)) {
      if (const auto lead = lead_of(rivals[0], other)) return {Outcome::won, *lead};
    }
  }
  if (rivals.size() < 2) rivals = cells;
  for (const Cell* cell : yardsticks[0]->best_first(rivals)) {
    const auto reverse = largest_lead_over(cell, rivals, yardsticks);
    if (const auto lead = reverse ? lead_of(cell, reverse->ahead) : std::nullopt)
      return {Outcome::trade_off, *lead, *reverse};
  }
  return undecided(rivals, yardsticks);
}

/// The same, but no figure wins or ties by what it hides.
Contest decide_openly(const Cells& cells, const Yardsticks& yardsticks, const Result& result) {
  const auto hidden = yardsticks[0]->metric().blind_spot();
  if (!hidden) return decide(cells, yardsticks);
  const auto cost =
      std::make_shared<const FigureComparison>(FigureComparison::pooled(cells, result, *hidden));
  const Cells ranked = yardsticks[0]->best_first(cells);
  Contest contest = decide(cells, yardsticks);
  if (contest.outcome == Outcome::level) {
    const Cells by_cost = cost->best_first(contest.rivals);
    const Cells sound = those(contest.rivals, [&](const Cell* cell) {
      return !hidden->is_much_worse(cost->of(cell), cost->of(by_cost[0]));
    });
    contest = sound.size() > 1 ? decide(sound, yardsticks)
                               : Contest{.outcome = Outcome::won,
                                         .lead = {by_cost[0], by_cost[1], cost},
                                         .blind = contest.lead};
  }
  const Cell* first = contest.lead.ahead;
  for (const Cell* other : ranked) {
    if (hidden->is_far_worse(cost->of(first), cost->of(other)))
      return {Outcome::trade_off, {first, other, yardsticks[0]}, {other, first, cost}};
  }
  return contest;
}

/// The quantiles of latency that a share within a deadline cannot see, the highest first.
Yardsticks latencies_beyond(const FigureComparison& share, const Cells& cells) {
  const std::string& owner = share.metric().owner;
  Yardsticks yardsticks;
  for (std::size_t which = Sample::quantiles.size(); which-- > 0;) {
    const auto is_beyond = [&](const Cell* cell) {
      const double delivered = Series::delivered(Part::owning(*cell, owner)).value.value_or(0);
      return share.of(cell) < Sample::quantiles.at(which) * delivered;
    };
    if (std::ranges::any_of(cells, is_beyond))
      yardsticks.push_back(
          std::make_shared<const FigureComparison>(FigureComparison::latency(cells, owner, which)));
  }
  return yardsticks;
}

Yardsticks users_yardsticks(const Cells& cells, const Result& result) {
  if (const auto metric = Metric::named(result.rank_by)) {
    const auto by =
        std::make_shared<const FigureComparison>(FigureComparison::ranked(cells, result, *metric));
    if (by->of(by->best_first(cells)[0])) return {by};
  }
  Yardsticks yardsticks;
  for (std::size_t i = 0; i < result.deadlines.size(); ++i)
    yardsticks.push_back(
        std::make_shared<const FigureComparison>(FigureComparison::within(cells, result, i)));
  return yardsticks;
}

Contest compare(const Cells& cells, const Result& result) {
  const Yardsticks yardsticks = users_yardsticks(cells, result);
  Contest contest = decide_openly(cells, yardsticks, result);
  const Lead laxest =
      best_two(cells, std::ranges::max(yardsticks, {}, [&](const auto& by) {
                 // Of equal shares, the last deadline's.
                 return std::pair(by->of(by->best_first(cells)[0]), by == yardsticks.back());
               }));
  const bool is_missed = laxest.by->is_hardly_met(laxest.ahead);
  if (!laxest.by->metric().is_share_in_time() || (!is_missed && contest.outcome != Outcome::level))
    return contest;
  const Cells tied = is_missed ? cells : contest.rivals;
  const Yardsticks latencies = latencies_beyond(*laxest.by, tied);
  if (latencies.empty()) return contest;
  Contest by_latency = decide_openly(tied, latencies, result);
  if (!is_missed && by_latency.has_winner()) {
    // A lead that is clear but slight breaks no tie.
    const Cell* first = by_latency.lead.ahead;
    const Cells close = those(tied, [&](const Cell* cell) {
      return std::ranges::all_of(latencies, [&](const auto& by) {
        return by->of(cell) <= by->of(first).value_or(0) + by->tolerance(first, cell);
      });
    });
    if (close.size() > 1 && by_latency.lead.by->metric().unit == Metric::Unit::milliseconds)
      return decide(close, yardsticks);
  }
  if (is_missed || by_latency.rivals.empty()) {
    by_latency.blind = best_two(tied, laxest.by);
    return by_latency;
  }
  contest = decide(by_latency.rivals, yardsticks);
  contest.tails_may_differ = by_latency.outcome == Outcome::unclear;
  return contest;
}

bool meets_goal(const Cell* cell) { return !cell->expectations.empty() && !cell->failed(); }

Contest among(const Cells& cells, const Result& result) {
  const Cells tested = those(cells, [](const Cell* cell) { return cell->untested.empty(); });
  const Cells qualified = those(tested, [](const Cell* cell) { return flaws_of(*cell).empty(); });
  const Cells failing = those(qualified, [](const Cell* cell) { return cell->failed(); });
  Cells field = qualified;
  if (std::ranges::any_of(qualified, meets_goal)) {
    field = those(qualified, [](const Cell* cell) { return !cell->failed(); });
  } else if (failing == qualified && std::ranges::any_of(tested, meets_goal) &&
             std::ranges::any_of(tested, &Cell::failed)) {
    // A flaw that the user allows is better than missing what the user wants.
    field = those(tested, meets_goal);
  }
  Contest contest;
  if (field.size() == 1) contest = {Outcome::walkover, {field[0]}};
  if (field.size() > 1) contest = compare(field, result);
  if (field != qualified) contest.short_of_goal = failing;
  contest.any = cells[0];
  return contest;
}

}  // namespace

double Lead::size() const {
  const double a = by->of(ahead).value_or(0);
  const double b = by->of(behind).value_or(0);
  const double gain = by->metric().merit(by->of(ahead)) - by->metric().merit(by->of(behind));
  if (by->metric().unit == Metric::Unit::share) return gain;
  return a == b ? 0 : gain / std::max(a, b);
}

std::vector<Contest> Contest::all_in(const Result& result) {
  std::vector<Cells> points;
  std::map<std::string, std::size_t> index_of;
  const auto ranked = Metric::named(result.rank_by);
  for (const Cell& cell : result.cells) {
    if (cell.tally.all.messages.sent == 0 &&
        !(cell.tally.programs && ranked && ranked->of(cell, result.deadlines)))
      continue;
    if (index_of.emplace(cell.point(), points.size()).second) points.emplace_back();
    points[index_of[cell.point()]].push_back(&cell);
  }
  std::vector<Contest> contests;
  for (const Cells& cells : points) {
    if (cells.size() > 1) contests.push_back(among(cells, result));
  }
  return contests;
}

}  // namespace squall::reports
