#include "squall/reports/verdict/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/interval.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/contest_text.hpp"
#include "squall/reports/verdict/game_answer.hpp"
#include "squall/reports/verdict/highlights.hpp"
#include "squall/reports/verdict/program_answer.hpp"

namespace squall::reports {
namespace {

using Outcome = Contest::Outcome;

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
      const double share = ratio(its.count, own.messages.sent);
      const double usual = ratio(whole.count, all.messages.sent);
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

std::string tell_game_or_laggards(const Cell& cell, const Result& result) {
  return cell.tally.game() ? tell_game(cell) : laggards(cell, result);
}

std::string count_outcomes(const std::vector<Contest>& contests, const Counts& wins) {
  std::vector<std::string> parts;
  for (const auto& [transport, count] : wins)
    parts.push_back(fmt::format("{} is best at {}", transport, count));
  for (const auto& [outcome, words] : {std::pair{Outcome::trade_off, "there is a trade-off"},
                                       {Outcome::level, "the best are as good as each other"},
                                       {Outcome::unclear, "these runs cannot tell"},
                                       {Outcome::nobody, "none qualifies"}}) {
    if (const auto count = std::ranges::count(contests, outcome, &Contest::outcome); count > 0)
      parts.push_back(fmt::format("{} at {}", words, count));
  }
  if (const std::string all = fmt::format(" at {}", contests.size());
      parts.size() == 1 && parts[0].ends_with(all))
    return " At every sweep point, " + parts[0].substr(0, parts[0].size() - all.size()) + ".";
  return fmt::format(" Of {} sweep points, {}.", contests.size(), listed(parts));
}

/// The last point won by the transport that wins most, and the sharpest trade-off; or else the last
/// point that is in doubt, or at which anything qualifies.
std::vector<const Contest*> choose_shown(const std::vector<Contest>& contests, const Counts& wins) {
  const auto leader = std::ranges::max_element(wins, {}, &Counts::value_type::second);
  const Contest* won = nullptr;
  const Contest* traded = nullptr;
  const Contest* unclear = nullptr;
  const Contest* level = nullptr;
  for (const Contest& each : contests) {
    if (each.has_winner() && each.lead.ahead->transport == leader->first) won = &each;
    if (each.outcome == Outcome::unclear) unclear = &each;
    if (each.outcome == Outcome::level) level = &each;
    if (each.outcome == Outcome::trade_off &&
        (traded == nullptr || each.reverse.size() > traded->reverse.size()))
      traded = &each;
  }
  std::vector shown{won, traded};
  if (won == nullptr && traded == nullptr) shown = {unclear == nullptr ? level : unclear};
  std::erase(shown, nullptr);
  return shown;
}

using Paragraphs = std::vector<std::string>;

Paragraphs compare(const std::vector<Contest>& contests, const Result& result) {
  Counts wins;
  for (const Contest& contest : contests) {
    if (contest.has_winner()) ++wins[contest.lead.ahead->transport];
  }
  const std::vector<const Contest*> shown = choose_shown(contests, wins);
  if (shown.empty()) return {" No transport qualifies."};
  const Contest& first = *shown.front();
  const Cell& leader = *first.lead.ahead;
  Paragraphs told{" " + tell(first, result), tell_sweep(result, leader.transport),
                  tell_last_place(first, result) + tell_game_or_laggards(leader, result), ""};
  // Where the choice of transport matters little, the sweep is the news.
  if (!first.has_winner() && first.outcome != Outcome::trade_off) std::swap(told[0], told[1]);
  if (shown.size() > 1) told.back() = " " + tell(*shown.back(), result);
  if (contests.size() > 1) told.back() += count_outcomes(contests, wins);
  return told;
}

/// With nothing to compare it with: the last point of each of the first transports.
std::string describe_alone(const std::vector<const Cell*>& cells, const Result& result) {
  constexpr std::size_t most_told = 2;
  std::string text = tell_sweep(result, cells.back()->transport);
  std::size_t told = 0;
  for (const Cell* cell : cells) {
    if (cell->sweep != cells.back()->sweep || ++told > most_told) continue;
    if (!cell->tally.game() && cell->tally.all.messages.sent > 0)
      text += fmt::format(" {}{} delivers {}.", cell->transport, at_point(*cell),
                          all_shares(*cell, result));
    text += tell_game_or_laggards(*cell, result) + tell_programs(*cell);
  }
  return text;
}

/// Each transport once, at the first sweep point where `why` has anything to say of it.
std::string tell_each(const Result& result, const char* state, std::string (*why)(const Cell&)) {
  std::vector<std::pair<const Cell*, std::size_t>> transports;
  for (const Cell& cell : result.cells) {
    if (why(cell).empty()) continue;
    const auto known = std::ranges::find(transports, cell.transport,
                                         [](const auto& each) { return each.first->transport; });
    if (known == transports.end()) {
      transports.emplace_back(&cell, 0);
    } else {
      ++known->second;
    }
  }
  constexpr std::size_t most_told = 3;
  std::string text;
  for (const auto& [cell, more] :
       std::span(transports).first(std::min(most_told, transports.size()))) {
    const std::string elsewhere =
        more == 0 ? "" : fmt::format(" (and at {} more {})", more, more == 1 ? "point" : "points");
    text += fmt::format(" {} is {}{}{}: {}.", cell->transport, state, at_point(*cell), elsewhere,
                        why(*cell));
  }
  return transports.size() > most_told
             ? fmt::format("{} So are {} more.", text, transports.size() - most_told)
             : text;
}

std::string those_out(const Result& result) {
  const auto deeds = [](const Cell& cell) {
    const std::vector<Flaw> flaws = flaws_of(cell);
    return flaws.empty() ? "" : "it " + tell_flaws(flaws);
  };
  return tell_each(result, "disqualified", deeds) + tell_each(result, "untested", tell_untested);
}

/// As when each group's link has the swept key of its own.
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

Paragraphs standings(const Result& result) {
  std::vector<const Cell*> measured;
  for (const Cell& cell : result.cells) {
    if (cell.tally.all.messages.sent > 0 || cell.tally.programs) measured.push_back(&cell);
  }
  if (measured.empty()) return {those_out(result), " No message was measured."};
  const std::vector<Contest> contests = Contest::all_in(result);
  if (contests.empty()) return {those_out(result), describe_alone(measured, result)};
  Paragraphs told = compare(contests, result);
  told.push_back(those_out(result));
  return told;
}

}  // namespace

std::string title_of(const Result& result) {
  return result.name.empty() ? "Squall results" : result.name;
}

std::vector<std::string> answer_in_paragraphs(const Result& result) {
  if (result.cells.empty()) return {"No cell finished."};
  if (result.shard) return {"This is one shard, which decides nothing alone."};
  Paragraphs told{result.partial
                      ? " The run was interrupted, so this covers only the cells that finished."
                      : "",
                  idle_sweep(result)};
  std::ranges::copy(standings(result), std::back_inserter(told));
  told.push_back(tell_of_too_few_runs(result));
  std::erase(told, "");
  for (std::string& paragraph : told) paragraph.erase(0, 1);
  return told;
}

std::string answer(const Result& result) {
  return fmt::format("{}", fmt::join(answer_in_paragraphs(result), " "));
}

}  // namespace squall::reports
