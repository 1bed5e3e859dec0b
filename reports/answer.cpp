#include <fmt/format.h>

#include "squall/reports/contest.hpp"
#include "squall/reports/flaws.hpp"
#include "squall/reports/render.hpp"
#include "squall/reports/series.hpp"
#include "squall/reports/tables.hpp"

namespace squall::reports {
namespace {

using Outcome = Contest::Outcome;

std::string share_text(const Cell* cell, std::size_t deadline) {
  return percent(share_within(cell->tally.all, deadline).share);
}

std::string figures(const Lead& lead, const Result& result) {
  return fmt::format("{} of messages within {} against {}, at {:.1f} kbit/s against {:.1f}",
                     share_text(lead.ahead, lead.deadline), result.deadlines[lead.deadline].label,
                     share_text(lead.behind, lead.deadline), lead.ahead->kbit_per_second(),
                     lead.behind->kbit_per_second());
}

std::string all_shares(const Cell& cell, const Result& result) {
  std::vector<std::string> shares;
  shares.reserve(result.deadlines.size());
  for (std::size_t i = 0; i < result.deadlines.size(); ++i)
    shares.push_back(share_text(&cell, i) + " within " + result.deadlines[i].label);
  return fmt::format("{}, at {:.1f} kbit/s", listed(shares), cell.kbit_per_second());
}

/// The flows and groups that fare far worse than the whole, which would hide them.
std::string laggards(const Cell& cell, const Result& result) {
  constexpr double far_worse = 0.1;
  std::multimap<double, std::string, std::greater<>> by_shortfall;
  for (const Part& part : Part::within(cell)) {
    double largest = far_worse;
    std::string text;
    for (std::size_t i = 0; i < result.deadlines.size() && part.traffic().messages.sent > 0; ++i) {
      const double share = share_within(part.traffic(), i).share;
      const double shortfall = share_within(cell.tally.all, i).share - share;
      if (shortfall < largest) continue;
      largest = shortfall;
      text = fmt::format("{} ({} within {}, against {} in all)", part.name(), percent(share),
                         result.deadlines[i].label, share_text(&cell, i));
    }
    if (!text.empty()) by_shortfall.emplace(largest, text);
  }
  std::vector<std::string> worst;
  for (const auto& [shortfall, text] : by_shortfall) worst.push_back(text);
  if (worst.empty()) return "";
  return fmt::format(" With {}, {} {} far worse.", cell.transport, listed(worst, 3),
                     worst.size() == 1 ? "fares" : "fare");
}

std::string tell(const Contest& contest, const Result& result) {
  const auto& [outcome, lead, reverse] = contest;
  const Cell& first = *lead.ahead;
  switch (outcome) {
    case Outcome::walkover:
      return fmt::format("Only {} qualifies{}: it delivers {}.", first.transport, at_point(first),
                         all_shares(first, result));
    case Outcome::unclear:
      return fmt::format("There is no clear difference between {} and {}{}{}: {}.", first.transport,
                         lead.behind->transport, at_point(first),
                         first.tally.runs < 2 ? ", as one run gives no interval" : "",
                         figures(lead, result));
    case Outcome::trade_off:
      return fmt::format(
          "There is a trade-off{}: {} is {:.1f} points ahead of {} within {}, but {:.1f} "
          "points behind it within {} ({} against {}), at {:.1f} kbit/s against {:.1f}.",
          at_point(first), first.transport, 100 * lead.size(), lead.behind->transport,
          result.deadlines[lead.deadline].label, 100 * reverse.size(),
          result.deadlines[reverse.deadline].label, share_text(&first, reverse.deadline),
          share_text(lead.behind, reverse.deadline), first.kbit_per_second(),
          lead.behind->kbit_per_second());
    default:
      return fmt::format("{} leads {} by {:.1f} points{}: {}.", first.transport,
                         lead.behind->transport, 100 * lead.size(), at_point(first),
                         figures(lead, result));
  }
}

std::string count_outcomes(const std::vector<Contest>& contests, const Counts& wins) {
  std::vector<std::string> parts;
  for (const auto& [transport, count] : wins)
    parts.push_back(fmt::format("{} is best at {}", transport, count));
  for (const auto& [outcome, words] : {std::pair{Outcome::trade_off, "there is a trade-off"},
                                       {Outcome::unclear, "there is no clear difference"},
                                       {Outcome::nobody, "none qualifies"}}) {
    if (const auto count = std::ranges::count(contests, outcome, &Contest::outcome); count > 0)
      parts.push_back(fmt::format("{} at {}", words, count));
  }
  return fmt::format(" Of {} sweep points, {}.", contests.size(), listed(parts));
}

/// The last point won by the transport that wins most, and the sharpest trade-off; or else the last
/// point at which anything qualifies.
std::vector<const Contest*> choose_shown(const std::vector<Contest>& contests, const Counts& wins) {
  const auto leader = std::ranges::max_element(wins, {}, &Counts::value_type::second);
  const Contest* won = nullptr;
  const Contest* traded = nullptr;
  const Contest* unclear = nullptr;
  for (const Contest& each : contests) {
    if (each.has_winner() && each.lead.ahead->transport == leader->first) won = &each;
    if (each.outcome == Outcome::unclear) unclear = &each;
    if (each.outcome == Outcome::trade_off &&
        (traded == nullptr || each.reverse.size() > traded->reverse.size()))
      traded = &each;
  }
  std::vector shown{won, traded, won == nullptr && traded == nullptr ? unclear : nullptr};
  std::erase(shown, nullptr);
  return shown;
}

std::string compare(const std::vector<Contest>& contests, const Result& result) {
  Counts wins;
  for (const Contest& contest : contests) {
    if (contest.has_winner()) ++wins[contest.lead.ahead->transport];
  }
  const std::vector<const Contest*> shown = choose_shown(contests, wins);
  if (shown.empty()) return " No transport qualifies.";
  std::string text;
  for (const Contest* contest : shown) {
    text += " " + tell(*contest, result);
    if (contest == shown.front()) text += laggards(*contest->lead.ahead, result);
  }
  return contests.size() == 1 ? text : text + count_outcomes(contests, wins);
}

/// The first and the last, when there is nothing to compare them with.
std::string describe_alone(const std::vector<const Cell*>& cells, const Result& result) {
  std::vector ends{cells.front()};
  if (cells.size() > 1) ends.push_back(cells.back());
  std::string text;
  for (const Cell* cell : ends)
    text += fmt::format(" {} delivers {}.", cell->label(), all_shares(*cell, result));
  return text + laggards(*cells.back(), result);
}

/// Each transport once, at the first sweep point where it is.
std::string disqualified(const Result& result) {
  std::vector<std::pair<const Cell*, std::size_t>> transports;
  for (const Cell& cell : result.cells) {
    if (flaws_of(cell).empty()) continue;
    const auto known = std::ranges::find(transports, cell.transport,
                                         [](const auto& each) { return each.first->transport; });
    if (known == transports.end()) {
      transports.emplace_back(&cell, 0);
    } else {
      ++known->second;
    }
  }
  std::string text;
  for (const auto& [cell, more] : transports) {
    const std::string elsewhere =
        more == 0 ? "" : fmt::format(" (and at {} more {})", more, more == 1 ? "point" : "points");
    text += fmt::format(" {} is disqualified{}{}: it {}.", cell->transport, at_point(*cell),
                        elsewhere, tell_flaws(flaws_of(*cell)));
  }
  return text;
}

std::string standings(const Result& result) {
  std::vector<const Cell*> measured;
  std::vector<std::vector<const Cell*>> points;
  std::map<std::string, std::size_t> index_of;
  for (const Cell& cell : result.cells) {
    if (cell.tally.all.messages.sent == 0) continue;
    measured.push_back(&cell);
    if (index_of.emplace(cell.point(), points.size()).second) points.emplace_back();
    points[index_of[cell.point()]].push_back(&cell);
  }
  if (measured.empty()) return disqualified(result) + " No message was measured.";
  std::vector<Contest> contests;
  for (const auto& cells : points) {
    if (cells.size() > 1) contests.push_back(Contest::among(cells));
  }
  return contests.empty() ? disqualified(result) + describe_alone(measured, result)
                          : compare(contests, result) + disqualified(result);
}

}  // namespace

std::string title_of(const Result& result) {
  return result.name.empty() ? "Squall results" : result.name;
}

std::string answer(const Result& result) {
  if (result.cells.empty()) return "No cell finished.";
  if (result.shard) return "This is one shard, which decides nothing alone.";
  std::string text = result.partial
                         ? " The run was interrupted, so this covers only the cells that finished."
                         : "";
  text += standings(result);
  const bool all_met = std::ranges::all_of(result.cells, [](const Cell& cell) {
    return std::ranges::all_of(cell.expectations, &Expectation::passed);
  });
  return text.substr(1) + (all_met ? "" : " An expectation failed.");
}

}  // namespace squall::reports
