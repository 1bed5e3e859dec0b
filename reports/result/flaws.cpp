#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/wording.hpp"

#include <fmt/format.h>

namespace squall::reports {
namespace {

/// A flow that may lose any one message is still of no use if it loses them all.
std::uint64_t vanished_whole(const Messages& messages) {
  constexpr std::uint64_t beyond_luck = 10;
  const std::uint64_t vanished = messages.sent - messages.refused - messages.abandoned;
  return messages.delivered == 0 && vanished >= beyond_luck ? vanished : 0;
}

}  // namespace

std::vector<Flaw> flaws_of(const Cell& cell) {
  const Tally& tally = cell.tally;
  std::vector<Flaw> flaws;
  const auto note = [&](Flaw flaw) {
    if (flaw.count > 0) flaws.push_back(std::move(flaw));
  };
  for (const auto& [property, runs] : tally.failed_runs)
    note({Flaw::Kind::broken_property, property, runs, tally.runs});
  const Sessions sessions = tally.sessions();
  note({Flaw::Kind::dropped_sessions, "", sessions.opened - sessions.survived, sessions.opened});
  note({Flaw::Kind::rejected_sessions, "", tally.counter("rejected_unasked"),
        sessions.opened + sessions.rejected});
  for (std::size_t i = 0; i < tally.flows.size(); ++i) {
    const Remainder& remainder = tally.flows[i].remainder;
    const Messages& messages = tally.flows[i].messages;
    const bool has_replies = tally.flows[i].round_trip.total > 0;
    note({Flaw::Kind::refused_messages, cell.flow_names[i], remainder.turned_away, messages.sent,
          remainder.turned_away > messages.refused});
    const std::uint64_t missed = std::max(remainder.missed, vanished_whole(messages));
    note({Flaw::Kind::missed_messages, cell.flow_names[i], missed, messages.sent,
          has_replies || missed > messages.sent - messages.delivered});
  }
  std::ranges::stable_sort(flaws, {}, &Flaw::kind);
  return flaws;
}

std::string Flaw::deed() const {
  const std::string messages = fmt::format("{} of {} messages of {}{}", count, of, subject,
                                           counts_replies ? " or their replies" : "");
  switch (kind) {
    case Kind::broken_property:
      return fmt::format("broke the {} property", subject);
    case Kind::dropped_sessions:
      return fmt::format("dropped {} of {} sessions ({})", count, of, percent(ratio(count, of)));
    case Kind::rejected_sessions:
      return fmt::format("rejected {} of {} sessions", count, of);
    case Kind::refused_messages:
      return "refused " + messages;
    default:
      return "did not deliver " + messages;
  }
}

std::string Flaw::label() const {
  constexpr std::array labels{"{} broken", "sessions dropped", "sessions rejected", "{} refused",
                              "{} undelivered"};
  return fmt::format(fmt::runtime(labels.at(static_cast<std::size_t>(kind))), subject);
}

const char* Flaw::id() const {
  constexpr std::array ids{"property", "dropped", "rejected", "refused", "undelivered"};
  return ids.at(static_cast<std::size_t>(kind));
}

std::string tell_flaws(const std::vector<Flaw>& flaws) {
  std::vector<std::string> deeds(flaws.size());
  std::ranges::transform(flaws, deeds.begin(), &Flaw::deed);
  return listed(deeds, 3);
}

}  // namespace squall::reports
