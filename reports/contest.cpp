#include "squall/reports/contest.hpp"

#include "squall/reports/flaws.hpp"
#include "squall/reports/series.hpp"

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

}  // namespace

double Lead::size() const {
  return share_within(ahead->tally.all, deadline).share -
         share_within(behind->tally.all, deadline).share;
}

Contest Contest::among(const std::vector<const Cell*>& cells) {
  std::vector<const Cell*> qualified = cells;
  std::erase_if(qualified, [](const Cell* cell) { return !flaws_of(*cell).empty(); });
  if (qualified.empty()) return {};
  if (qualified.size() == 1) return {Outcome::walkover, {qualified[0]}};
  for (std::size_t deadline = 0; deadline < qualified[0]->tally.all.within.size(); ++deadline) {
    const Lead lead = best_two(qualified, deadline);
    if (!is_clear(lead)) continue;
    const auto reverse = largest_lead_over(lead.ahead, qualified);
    if (!reverse) return {Outcome::won, lead};
    return {Outcome::trade_off, {lead.ahead, reverse->ahead, deadline}, *reverse};
  }
  return {Outcome::unclear, best_two(qualified, 0)};
}

}  // namespace squall::reports
