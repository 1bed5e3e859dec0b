#include "squall/reports/verdict/contest_text.hpp"

#include <fmt/format.h>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

using Outcome = Contest::Outcome;

std::string names_of(const Cells& cells, std::string_view conjunction = "and") {
  std::vector<std::string> names(cells.size());
  std::ranges::transform(cells, names.begin(), &Cell::transport);
  return listed(names, 4, conjunction);
}

/// Such as "within 50ms" or "by the typical delay".
std::string by_what(const Lead& lead) {
  const std::string& deadline = lead.by->deadline();
  return deadline.empty() ? "by the " + lead.by->metric().name() : "within " + deadline;
}

/// What the leader pays for its figure, if that is much.
std::string hidden_cost(const Lead& lead, const Result& result) {
  const auto hidden = lead.by->metric().blind_spot();
  if (!hidden) return "";
  const auto own = hidden->of(*lead.ahead, result.deadlines);
  const auto other = hidden->of(*lead.behind, result.deadlines);
  if (!hidden->is_much_worse(own, other)) return "";
  return fmt::format("; but its {} is worse, {} against {}", hidden->name(), hidden->text(own),
                     hidden->text(other));
}

std::string bandwidths(const Lead& lead) {
  return fmt::format("at {:.1f} kbit/s against {:.1f}", lead.ahead->kbit_per_second(),
                     lead.behind->kbit_per_second());
}

std::string figures(const Lead& lead, const Result& result) {
  const FigureComparison& by = *lead.by;
  const std::string own = by.metric().clause(by.of(lead.ahead));
  return fmt::format("{}, against {}, {}{}", own, by.metric().in_words(by.of(lead.behind)),
                     bandwidths(lead), hidden_cost(lead, result));
}

/// Why the user's figure did not decide, with a space after it.
std::string tell_blindness(const Contest& contest) {
  const Lead& blind = contest.blind;
  if (!blind.by) return "";
  const std::string best = blind.by->text(blind.ahead);
  if (!blind.by->is_hardly_met(blind.ahead)) {
    return fmt::format("The best tie {}, at {}, so they are compared by what that leaves out. ",
                       by_what(blind), best);
  }
  return fmt::format(
      "No transport meets the deadline: the best has {} {}, so they are compared by latency. ",
      best, by_what(blind));
}

std::string tell_runs(const Contest& contest) {
  if (!contest.runs_to_tell)
    return "More runs will hardly tell; a longer duration or more clients may.";
  return contest.lead.ahead->tally.runs < 2
             ? fmt::format("One run gives no interval; try --runs {}.", *contest.runs_to_tell)
             : fmt::format("--runs {} would probably tell.", *contest.runs_to_tell);
}

std::string tell_tolerance(const Lead& lead) {
  const Metric& metric = lead.by->metric();
  const double tolerance = lead.by->tolerance(lead.ahead, lead.behind);
  return "to within " + (metric.unit == Metric::Unit::share
                             ? fmt::format("{:.1f} points", 100 * tolerance)
                             : metric.text(tolerance));
}

std::string tell_cheapest(const Contest& contest) {
  if (contest.tails_may_differ) return "These runs cannot tell whose late messages are later.";
  const Cell& cheapest = *contest.rivals.front();
  if (cheapest.kbit_per_second() >= 0.99 * contest.rivals.back()->kbit_per_second())
    return "They use the same bandwidth.";
  return fmt::format("{} uses the least bandwidth, {:.1f} kbit/s.", cheapest.transport,
                     cheapest.kbit_per_second());
}

/// Of a trade-off: whether `reverse` is by what the figure of `lead` hides.
bool is_with_hidden_cost(const Contest& contest) {
  const auto hidden = contest.lead.by->metric().blind_spot();
  return hidden && hidden->path == contest.reverse.by->metric().path;
}

std::string tell_trade_off(const Contest& contest, const Result& result) {
  const auto& [first, second, by] = contest.lead;
  const Lead& reverse = contest.reverse;
  const std::string theirs =
      fmt::format("{} against {}", reverse.by->text(first), reverse.by->text(second));
  if (by->deadline().empty()) {
    return fmt::format(
        "There is a trade-off between {} and {}{}: {}{}.", first->transport, second->transport,
        at_point(*first), figures(contest.lead, result),
        is_with_hidden_cost(contest)
            ? ""
            : fmt::format("; but its {} is {}", reverse.by->metric().name(), theirs));
  }
  return fmt::format(
      "There is a trade-off{}: {} is {:.1f} points ahead of {} {}, but {:.1f} points behind it {} "
      "({}), {}.",
      at_point(*first), first->transport, 100 * contest.lead.size(), second->transport,
      by_what(contest.lead), 100 * reverse.size(), by_what(reverse), theirs,
      bandwidths(contest.lead));
}

/// Whether the only one that takes part does so for meeting its expectations.
bool alone_meets_goal(const Contest& contest) {
  return !contest.short_of_goal.empty() || !flaws_of(*contest.lead.ahead).empty();
}

std::string tell_outcome(const Contest& contest, const Result& result) {
  const Lead& lead = contest.lead;
  const Cell& first = *lead.ahead;
  switch (contest.outcome) {
    case Outcome::walkover:
      return fmt::format("Only {} {}{}: it delivers {}.", first.transport,
                         alone_meets_goal(contest) ? "meets the expectations" : "qualifies",
                         at_point(first), all_shares(first, result));
    case Outcome::unclear:
      return fmt::format("These runs cannot tell {} from {}{}: {}. {}", first.transport,
                         lead.behind->transport, at_point(first), figures(lead, result),
                         tell_runs(contest));
    case Outcome::level:
      return fmt::format("{} are as good as each other{}, {}: {}. {}",
                         names_of(lead.by->best_first(contest.rivals)), at_point(first),
                         tell_tolerance(lead), figures(lead, result), tell_cheapest(contest));
    case Outcome::trade_off:
      return tell_trade_off(contest, result);
    default:
      return fmt::format(
          "{} leads {}{}{}: {}.", first.transport, lead.behind->transport,
          lead.by->deadline().empty() ? "" : fmt::format(" by {:.1f} points", 100 * lead.size()),
          at_point(first), figures(lead, result));
  }
}

/// With a space before it.
std::string tell_short_of_goal(const Contest& contest) {
  const Cells& cells = contest.short_of_goal;
  if (cells.empty() || contest.outcome == Outcome::walkover) return "";
  return fmt::format(" {} {} left out for failing an expectation.", names_of(cells),
                     cells.size() == 1 ? "is" : "are");
}

/// The choice, and the reason for it.
std::pair<std::string, std::string> choose(const Contest& contest, const Result& result) {
  const Lead& lead = contest.lead;
  switch (contest.outcome) {
    case Outcome::nobody:
      return {"none", "All are disqualified or untested."};
    case Outcome::walkover:
      return {lead.ahead->transport, alone_meets_goal(contest)
                                         ? "It alone meets the expectations."
                                         : "The others are disqualified or untested."};
    case Outcome::trade_off:
      return {names_of({lead.ahead, lead.behind}, "or"),
              is_with_hidden_cost(contest)
                  ? fmt::format("For {}, {}.", lead.ahead->transport, figures(lead, result))
                  : fmt::format("{} is ahead {}, and {} {}.", lead.ahead->transport, by_what(lead),
                                lead.behind->transport, by_what(contest.reverse))};
    case Outcome::unclear:
      return {names_of(lead.by->best_first(contest.rivals), "or"),
              "These runs cannot tell. " + tell_runs(contest)};
    case Outcome::level:
      return {
          names_of(contest.tails_may_differ ? lead.by->best_first(contest.rivals) : contest.rivals,
                   "or"),
          fmt::format("As good as each other, {}. {}", tell_tolerance(lead),
                      tell_cheapest(contest))};
    default:
      return {lead.ahead->transport,
              fmt::format("Leads {}: {}.", lead.behind->transport, figures(lead, result))};
  }
}

}  // namespace

std::string all_shares(const Cell& cell, const Result& result) {
  std::vector<std::string> shares;
  shares.reserve(result.deadlines.size());
  for (std::size_t i = 0; i < result.deadlines.size(); ++i)
    shares.push_back(percent(ratio(cell.tally.all.within[i].count, cell.tally.all.messages.sent)) +
                     " within " + result.deadlines[i].label);
  const auto metric = Metric::named(result.rank_by);
  return fmt::format("{}, at {:.1f} kbit/s{}", listed(shares), cell.kbit_per_second(),
                     metric ? "; " + metric->clause(metric->of(cell, result.deadlines)) : "");
}

std::string tell(const Contest& contest, const Result& result) {
  return tell_blindness(contest) + tell_outcome(contest, result) + tell_short_of_goal(contest);
}

Choice choice_in(const Contest& contest, const Result& result) {
  const auto [choice, reason] = choose(contest, result);
  return {choice, tell_blindness(contest) + reason + tell_short_of_goal(contest)};
}

}  // namespace squall::reports
