#include <fmt/format.h>

#include <cmath>

#include "squall/reports/render.hpp"
#include "squall/reports/tables.hpp"

namespace squall::reports {
namespace {

/// The two best cells at one sweep point, and the deadline that tells them apart.
struct Contest {
  const Cell* first;
  const Cell* second;
  std::size_t deadline;
  bool clear;
};

double share_of(const Cell* cell, std::size_t deadline) {
  return share_within(cell->tally.all, deadline).share;
}

Contest judge(std::vector<const Cell*> cells, std::size_t deadline) {
  std::ranges::stable_sort(cells, std::greater{},
                           [&](const Cell* cell) { return share_of(cell, deadline); });
  const auto margin = margin_between(cells[0]->tally.all.within[deadline].millionths,
                                     cells[1]->tally.all.within[deadline].millionths);
  constexpr double least_visible = 0.001;
  const double lead = share_of(cells[0], deadline) - share_of(cells[1], deadline);
  return {cells[0], cells[1], deadline, margin && lead > std::max(*margin / 1e6, least_visible)};
}

Contest judge(const std::vector<const Cell*>& cells, const Result& result) {
  for (std::size_t deadline = 0; deadline < result.deadlines.size(); ++deadline) {
    if (const Contest contest = judge(cells, deadline); contest.clear) return contest;
  }
  return judge(cells, 0);
}

std::string at_point(const Cell& cell) { return cell.sweep.empty() ? "" : " at " + cell.point(); }

std::string figures(const Contest& contest, const Result& result) {
  return fmt::format("{} of messages within {} against {}, at {:.1f} kbit/s against {:.1f}",
                     percent(share_of(contest.first, contest.deadline)),
                     result.deadlines[contest.deadline].label,
                     percent(share_of(contest.second, contest.deadline)),
                     contest.first->kbit_per_second(), contest.second->kbit_per_second());
}

std::string compare(const std::vector<Contest>& contests, const Result& result) {
  Counts wins;
  for (const Contest& contest : contests) wins[contest.first->transport] += contest.clear ? 1 : 0;
  const auto& [leader, won] = *std::ranges::max_element(wins, {}, &Counts::value_type::second);
  if (won == 0) {
    const Contest& last = contests.back();
    return fmt::format("There is no clear difference between {} and {}{}{}: {}.",
                       last.first->transport, last.second->transport, at_point(*last.first),
                       last.first->tally.runs < 2 ? ", as one run gives no interval" : "",
                       figures(last, result));
  }
  const Contest* shown = &contests.front();
  for (const Contest& contest : contests) {
    if (contest.clear && contest.first->transport == leader) shown = &contest;
  }
  std::string text = fmt::format(
      "{} leads {} by {:.1f} points{}: {}.", leader, shown->second->transport,
      100 * (share_of(shown->first, shown->deadline) - share_of(shown->second, shown->deadline)),
      at_point(*shown->first), figures(*shown, result));
  if (contests.size() == 1) return text;
  text += fmt::format(" It leads at {} of {} sweep points", won, contests.size());
  for (const auto& [other, count] : wins) {
    if (other != leader && count > 0) text += fmt::format(", {} at {}", other, count);
  }
  const auto unclear = std::ranges::count(contests, false, &Contest::clear);
  return text + (unclear > 0 ? fmt::format(", with no clear difference at {}.", unclear) : ".");
}

std::string describe_alone(const Cell& cell, const Result& result) {
  std::string shares;
  for (std::size_t i = 0; i < result.deadlines.size(); ++i) {
    shares += fmt::format("{}{} within {}", i == 0 ? "" : " and ", percent(share_of(&cell, i)),
                          result.deadlines[i].label);
  }
  return fmt::format("{} delivers {}, at {:.1f} kbit/s.", cell.label(), shares,
                     cell.kbit_per_second());
}

}  // namespace

std::string title_of(const Result& result) {
  return result.name.empty() ? "Squall results" : result.name;
}

std::string answer(const Result& result) {
  if (result.cells.empty()) return "No cell finished.";
  std::vector<std::vector<const Cell*>> points;
  std::map<std::string, std::size_t> index_of;
  for (const Cell& cell : result.cells) {
    if (index_of.emplace(cell.point(), points.size()).second) points.emplace_back();
    points[index_of[cell.point()]].push_back(&cell);
  }
  std::vector<Contest> contests;
  for (const auto& cells : points) {
    if (cells.size() > 1) contests.push_back(judge(cells, result));
  }
  std::string text =
      contests.empty() ? describe_alone(result.cells.front(), result) : compare(contests, result);
  if (contests.empty() && result.cells.size() > 1)
    text += " " + describe_alone(result.cells.back(), result);

  const auto broken = std::ranges::find_if(
      result.cells, [](const Cell& cell) { return !cell.tally.violations.empty(); });
  if (broken != result.cells.end())
    return text + fmt::format(" But {} broke the {} property.", broken->label(),
                              broken->tally.violations[0].property);
  return result.failed() ? text + " An expectation failed." : text;
}

}  // namespace squall::reports
