#include <fmt/format.h>

#include "squall/reports/contest.hpp"
#include "squall/reports/flaws.hpp"
#include "squall/reports/interval.hpp"
#include "squall/reports/metric.hpp"
#include "squall/reports/render.hpp"
#include "squall/reports/tables.hpp"

namespace squall::reports {
namespace {

using Outcome = Contest::Outcome;

std::string share_text(const Cell* cell, std::size_t deadline) {
  return percent(share_within(cell->tally.all, deadline).share);
}

std::string value_text(const Metric& metric, const Cell* cell, const Result& result) {
  return metric.text(metric.of(*cell, result.deadlines));
}

/// What the leader pays for its figure, if that is much.
std::string hidden_cost(const Metric& metric, const Lead& lead, const Result& result) {
  const auto hidden = metric.blind_spot();
  if (!hidden || !hidden->is_much_worse(hidden->of(*lead.ahead, result.deadlines),
                                        hidden->of(*lead.behind, result.deadlines)))
    return "";
  return fmt::format("; but its {} is worse, {} against {}", hidden->path,
                     value_text(*hidden, lead.ahead, result),
                     value_text(*hidden, lead.behind, result));
}

std::string figures(const Lead& lead, const Result& result) {
  if (const auto metric = Metric::named(result.rank_by)) {
    return fmt::format("{} is {} against {}, at {:.1f} kbit/s against {:.1f}{}", metric->path,
                       value_text(*metric, lead.ahead, result),
                       value_text(*metric, lead.behind, result), lead.ahead->kbit_per_second(),
                       lead.behind->kbit_per_second(), hidden_cost(*metric, lead, result));
  }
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
  const auto metric = Metric::named(result.rank_by);
  return fmt::format(
      "{}, at {:.1f} kbit/s{}", listed(shares), cell.kbit_per_second(),
      metric ? fmt::format("; its {} is {}", metric->path, value_text(*metric, &cell, result))
             : "");
}

/// The flows and groups that fare far worse than the whole, which would hide them.
std::string laggards(const Cell& cell, const Result& result) {
  constexpr double far_worse = 0.1;
  std::multimap<double, std::string, std::greater<>> by_shortfall;
  for (const Part& part : Part::within(cell)) {
    const Traffic& own = part.traffic();
    const Traffic& all = cell.tally.all;
    if (own.messages.sent == 0) continue;
    double largest = far_worse;
    std::string text;
    const auto weigh = [&](const Within& its, const Within& whole, const std::string& when) {
      const double share = share_of(its, own.messages).share;
      const double usual = share_of(whole, all.messages).share;
      if (usual - share < largest) return;
      largest = usual - share;
      text = fmt::format("{} ({} {}, against {} in all)", part.name(), percent(share), when,
                         percent(usual));
    };
    if (own.on_time && all.on_time) {
      weigh(*own.on_time, *all.on_time, "on time");
    } else {
      for (std::size_t i = 0; i < result.deadlines.size(); ++i)
        weigh(own.within[i], all.within[i], "within " + result.deadlines[i].label);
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
  const Lead& lead = contest.lead;
  const Lead& reverse = contest.reverse;
  const Cell& first = *lead.ahead;
  switch (contest.outcome) {
    case Outcome::walkover:
      return fmt::format("Only {} qualifies{}: it delivers {}.", first.transport, at_point(first),
                         all_shares(first, result));
    case Outcome::unclear:
      return fmt::format("There is no clear difference between {} and {}{}{}: {}.", first.transport,
                         lead.behind->transport, at_point(first),
                         first.tally.runs < 2 ? ", as one run gives no interval" : "",
                         figures(lead, result));
    case Outcome::trade_off:
      if (!result.rank_by.empty()) {
        return fmt::format("There is a trade-off between {} and {}{}: {}.", first.transport,
                           lead.behind->transport, at_point(first), figures(lead, result));
      }
      return fmt::format(
          "There is a trade-off{}: {} is {:.1f} points ahead of {} within {}, but {:.1f} "
          "points behind it within {} ({} against {}), at {:.1f} kbit/s against {:.1f}.",
          at_point(first), first.transport, 100 * lead.size(), lead.behind->transport,
          result.deadlines[lead.deadline].label, 100 * reverse.size(),
          result.deadlines[reverse.deadline].label, share_text(&first, reverse.deadline),
          share_text(lead.behind, reverse.deadline), first.kbit_per_second(),
          lead.behind->kbit_per_second());
    default:
      return fmt::format(
          "{} leads {}{}{}: {}.", first.transport, lead.behind->transport,
          result.rank_by.empty() ? fmt::format(" by {:.1f} points", 100 * lead.size()) : "",
          at_point(first), figures(lead, result));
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

/// As when each group's own link lies over the swept one.
std::string idle_sweep(const Result& result) {
  const auto is_of_link = [](const Setting& setting) { return setting.key.starts_with("link."); };
  std::map<std::string, std::uint64_t> digests;
  for (const Cell& cell : result.cells) {
    if (digests.emplace(cell.transport, cell.tally.digest).first->second != cell.tally.digest)
      return "";
  }
  if (digests.size() == result.cells.size() ||
      !std::ranges::all_of(result.cells[0].sweep, is_of_link))
    return "";
  return " The sweep changed nothing: every point gave the very same runs.";
}

std::string standings(const Result& result) {
  std::vector<const Cell*> measured;
  for (const Cell& cell : result.cells) {
    if (cell.tally.all.messages.sent > 0) measured.push_back(&cell);
  }
  if (measured.empty()) return disqualified(result) + " No message was measured.";
  const std::vector<Contest> contests = Contest::all_in(result);
  return contests.empty() ? disqualified(result) + describe_alone(measured, result)
                          : compare(contests, result) + disqualified(result);
}

/// The choice, and the reason for it.
std::pair<std::string, std::string> choose(const Contest& contest, const Result& result) {
  const Lead& lead = contest.lead;
  switch (contest.outcome) {
    case Outcome::nobody:
      return {"none", "All are disqualified."};
    case Outcome::walkover:
      return {lead.ahead->transport, "The others are disqualified."};
    case Outcome::trade_off:
      return {fmt::format("{} or {}", lead.ahead->transport, lead.behind->transport),
              !result.rank_by.empty()
                  ? fmt::format("For {}, {}.", lead.ahead->transport, figures(lead, result))
                  : fmt::format("{} is ahead within {}, and {} within {}.", lead.ahead->transport,
                                result.deadlines[lead.deadline].label, lead.behind->transport,
                                result.deadlines[contest.reverse.deadline].label)};
    case Outcome::unclear: {
      const std::vector level =
          contest.level.empty() ? std::vector{lead.ahead, lead.behind} : contest.level;
      std::vector<std::string> names(level.size());
      std::ranges::transform(level, names.begin(), &Cell::transport);
      return {listed(names, 4, "or"), fmt::format("No clear lead; {} uses {:.1f} kbit/s{}.",
                                                  names[0], level[0]->kbit_per_second(),
                                                  contest.level.size() > 1 ? ", the least" : "")};
    }
    default:
      return {lead.ahead->transport,
              fmt::format("Leads {}: {}.", lead.behind->transport, figures(lead, result))};
  }
}

}  // namespace

Table choice_table(const Result& result) {
  Table table = start_table("Which to choose", result);
  table.columns.erase(table.columns.begin());
  if (table.columns.empty() || result.shard) return table;
  table.naming_columns = table.columns.size();
  table.columns.insert(table.columns.end(), {{"choose"}, {"why"}});
  for (const Contest& contest : Contest::all_in(result)) {
    const auto [choice, reason] = choose(contest, result);
    std::vector<std::string>& row = start_row(table, *contest.any, {choice, reason});
    row.erase(row.begin());
  }
  return table;
}

std::string title_of(const Result& result) {
  return result.name.empty() ? "Squall results" : result.name;
}

std::string answer(const Result& result) {
  if (result.cells.empty()) return "No cell finished.";
  if (result.shard) return "This is one shard, which decides nothing alone.";
  std::string text = result.partial
                         ? " The run was interrupted, so this covers only the cells that finished."
                         : "";
  text += idle_sweep(result) + standings(result) + tell_of_too_few_runs(result);
  const bool all_met = std::ranges::all_of(result.cells, [](const Cell& cell) {
    return std::ranges::all_of(cell.expectations, &Expectation::passed);
  });
  return text.substr(1) + (all_met ? "" : " An expectation failed.");
}

}  // namespace squall::reports
