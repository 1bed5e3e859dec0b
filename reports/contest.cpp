#include "squall/reports/contest.hpp"

#include "squall/reports/flaws.hpp"
#include "squall/reports/metric.hpp"

namespace squall::reports {
namespace {

bool is_clear(const Lead& lead) {
  constexpr double least_visible = 0.001;
  const Gap gap = gap_between(Series::within({lead.ahead}, lead.deadline),
                              Series::within({lead.behind}, lead.deadline));
  return gap.margin && gap.overall > 0 && gap.exceeds(least_visible, 1);
}

Lead best_two(std::vector<const Cell*> cells, std::size_t deadline) {
  std::ranges::stable_sort(cells, std::greater{}, [&](const Cell* cell) {
    return share_within(cell->tally.all, deadline).share;
  });
  return {cells[0], cells[1], deadline};
}

/// The largest clear lead that any cell has over this one.
std::optional<Lead> largest_lead_over(const Cell* cell, const std::vector<const Cell*>& cells) {
  std::optional<Lead> largest;
  for (std::size_t deadline = 0; deadline < cell->tally.all.within.size(); ++deadline) {
    for (const Cell* other : cells) {
      const Lead lead{other, cell, deadline};
      if (lead.size() > (largest ? largest->size() : 0) && is_clear(lead)) largest = lead;
    }
  }
  return largest;
}

std::vector<const Cell*> qualified_among(std::vector<const Cell*> cells) {
  std::erase_if(cells, [](const Cell* cell) { return !flaws_of(*cell).empty(); });
  return cells;
}

Contest undecided(const Lead& lead, std::vector<const Cell*> level, auto is_behind) {
  std::erase_if(level, is_behind);
  std::ranges::stable_sort(level, {}, &Cell::kbit_per_second);
  return {.outcome = Contest::Outcome::unclear, .lead = lead, .level = level};
}

}  // namespace

double Lead::size() const {
  return share_within(ahead->tally.all, deadline).share -
         share_within(behind->tally.all, deadline).share;
}

Contest Contest::among(const std::vector<const Cell*>& cells) {
  const std::vector<const Cell*> qualified = qualified_among(cells);
  if (qualified.empty()) return {};
  if (qualified.size() == 1) return {Outcome::walkover, {qualified[0]}};
  for (std::size_t deadline = 0; deadline < qualified[0]->tally.all.within.size(); ++deadline) {
    const Lead lead = best_two(qualified, deadline);
    if (!is_clear(lead)) continue;
    const auto reverse = largest_lead_over(lead.ahead, qualified);
    if (!reverse) return {Outcome::won, lead};
    return {Outcome::trade_off, {lead.ahead, reverse->ahead, deadline}, *reverse};
  }
  return undecided(best_two(qualified, 0), qualified, [&](const Cell* cell) {
    return largest_lead_over(cell, qualified).has_value();
  });
}

Contest Contest::among(const std::vector<const Cell*>& cells, const Result& result) {
  const auto metric = Metric::named(result.rank_by);
  std::vector<const Cell*> ranked = qualified_among(cells);
  if (!metric || ranked.size() < 2) return among(cells);
  std::map<const Cell*, Series> series;
  for (const Cell* cell : ranked) series[cell] = metric->series(*cell, result.deadlines);
  std::ranges::stable_sort(ranked, std::greater{},
                           [&](const Cell* cell) { return metric->merit(series[cell].value); });
  const auto is_behind = [&](const Cell* cell) {
    return cell->tally.runs > 1 && metric->is_clearly_better(series[ranked[0]], series[cell]);
  };
  if (const auto hidden = metric->blind_spot()) {
    const auto leaders = hidden->of(*ranked[0], result.deadlines);
    for (const Cell* other : ranked) {
      if (hidden->is_far_worse(leaders, hidden->of(*other, result.deadlines)))
        return {Outcome::trade_off, {ranked[0], other}, {other, ranked[0]}};
    }
  }
  const Lead lead{ranked[0], ranked[1]};
  return is_behind(ranked[1]) ? Contest{Outcome::won, lead} : undecided(lead, ranked, is_behind);
}

std::vector<Contest> Contest::all_in(const Result& result) {
  std::vector<std::vector<const Cell*>> points;
  std::map<std::string, std::size_t> index_of;
  for (const Cell& cell : result.cells) {
    if (cell.tally.all.messages.sent == 0) continue;
    if (index_of.emplace(cell.point(), points.size()).second) points.emplace_back();
    points[index_of[cell.point()]].push_back(&cell);
  }
  std::vector<Contest> contests;
  for (const auto& cells : points) {
    if (cells.size() > 1) contests.emplace_back(among(cells, result)).any = cells[0];
  }
  return contests;
}

}  // namespace squall::reports
