#include "squall/reports/result/allowance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "squall/reports/result/series.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

/// A figure in which a kind of flaw shows.
struct Sign {
  std::string_view figure;
  Flaw::Kind kind;
  bool is_of_successes = false;  ///< It is then less than all, and otherwise more than none.
};

constexpr std::array<Sign, 19> signs{{
    {"sessions.survival", Flaw::Kind::dropped_sessions, true},
    {"sessions.survived", Flaw::Kind::dropped_sessions, true},
    {"counters.heartbeat_timeouts", Flaw::Kind::dropped_sessions},
    {"counters.handshake_timeouts", Flaw::Kind::dropped_sessions},
    {"findings.sessions-timing-out", Flaw::Kind::dropped_sessions},
    {"findings.handshake-timeouts", Flaw::Kind::dropped_sessions},
    {"findings.address-not-followed", Flaw::Kind::dropped_sessions},
    {"sessions.rejected", Flaw::Kind::rejected_sessions},
    {"counters.rejected_unasked", Flaw::Kind::rejected_sessions},
    {"messages.refused", Flaw::Kind::refused_messages},
    {"counters.refused_while_open", Flaw::Kind::refused_messages},
    {"findings.messages-refused", Flaw::Kind::refused_messages},
    {"delivered.share", Flaw::Kind::missed_messages, true},
    {"messages.delivered", Flaw::Kind::missed_messages, true},
    {"messages.lost", Flaw::Kind::missed_messages},
    {"messages.late", Flaw::Kind::missed_messages},
    {"findings.no-delivery", Flaw::Kind::missed_messages},
    {"findings.mtu-black-hole", Flaw::Kind::missed_messages},
    {"findings.reliable-unpromised", Flaw::Kind::missed_messages},
}};

bool shows(const Sign& sign, double value, const Part& part) {
  if (!sign.is_of_successes) return value > 0;
  if (sign.figure == "sessions.survived")
    return value < static_cast<double>(part.sessions().opened);
  if (sign.figure == "messages.delivered")
    return value < static_cast<double>(part.traffic().messages.sent);
  return value < 1;
}

/// Whether an expectation of this very part holds although the flaw shows in its figure.
bool is_allowed_by(const Part& part, Flaw::Kind kind) {
  return std::ranges::any_of(part.cell->expectations, [&](const Expectation& each) {
    const Part owner = Part::owning(*part.cell, each.metric);
    if (!each.value || !each.admits(*each.value) || owner != part) return false;
    const std::string figure = owner.figure_in(each.metric);
    if (figure == "disqualified") return true;
    return std::ranges::any_of(signs, [&](const Sign& sign) {
      // What one flow may fail to deliver, it may as well refuse. In the whole, a small flow that
      // is refused would hide among another's losses.
      const bool is_also_refusal =
          kind == Flaw::Kind::refused_messages && sign.is_of_successes &&
          sign.kind == Flaw::Kind::missed_messages &&
          (part.kind == Part::Kind::flow || part.kind == Part::Kind::group_flow ||
           part.cell->flow_names.size() == 1);
      return sign.figure == figure && (sign.kind == kind || is_also_refusal) &&
             shows(sign, *each.value, part);
    });
  });
}

bool is_struck(const Part& group, Flaw::Kind kind) {
  const Sessions sessions = group.sessions();
  if (kind == Flaw::Kind::dropped_sessions) return sessions.survived < sessions.opened;
  if (kind == Flaw::Kind::rejected_sessions) return sessions.rejected > 0;
  const Traffic& traffic = group.traffic();
  return (kind == Flaw::Kind::refused_messages ? traffic.remainder.turned_away
                                               : traffic.remainder.missed) > 0;
}

/// Whether it is a flow's, and each group that it strikes allows it for that flow.
bool is_allowed_in_each_group(const Flaw& flaw, const Cell& cell) {
  const auto flow = static_cast<std::size_t>(std::ranges::find(cell.flow_names, flaw.subject) -
                                             cell.flow_names.begin());
  bool has_struck = false;
  for (std::size_t group = 0; flow < cell.flow_names.size() && group < cell.group_names.size();
       ++group) {
    const Part part{&cell, Part::Kind::group_flow, group, flow};
    if (cell.tally.flow_of_group(group, flow) == nullptr || !is_struck(part, flaw.kind)) continue;
    if (!is_allowed_by(part, flaw.kind)) return false;
    has_struck = true;
  }
  return has_struck;
}

bool is_allowed(const Flaw& flaw, const Cell& cell) {
  if (is_allowed_by({&cell}, flaw.kind) || is_allowed_in_each_group(flaw, cell)) return true;
  std::vector<Part> struck_groups;
  for (const Part& part : Part::within(cell)) {
    if (part.name() == "flow " + flaw.subject && is_allowed_by(part, flaw.kind)) return true;
    if (part.kind == Part::Kind::group && (part.is_whole() || is_struck(part, flaw.kind)))
      struck_groups.push_back(part);
  }
  return !struck_groups.empty() && std::ranges::all_of(struck_groups, [&](const Part& group) {
    return is_allowed_by(group, flaw.kind);
  });
}

bool has_failed_on(Flaw::Kind kind, const Cell& cell) {
  return std::ranges::any_of(cell.expectations, [&](const Expectation& each) {
    const std::string figure = Part::owning(cell, each.metric).figure_in(each.metric);
    const auto is_its_sign = [&](const Sign& sign) {
      return sign.figure == figure && sign.kind == kind;
    };
    return !each.passed && (figure == "disqualified" || std::ranges::any_of(signs, is_its_sign));
  });
}

}  // namespace

std::vector<Flaw> flaws_not_allowed(const Cell& cell) {
  if (cell.expectations.empty()) return {};
  std::vector<Flaw> flaws = flaws_of(cell);
  std::erase_if(flaws, [&](const Flaw& flaw) {
    return flaw.kind == Flaw::Kind::broken_property || is_allowed(flaw, cell);
  });
  return flaws;
}

std::string tell_untested(const Cell& cell) {
  std::vector<std::string> beyond_it;
  std::vector<std::string> too_late;
  for (const std::string& each : cell.untested) {
    if (each.find(" at ") == std::string::npos) {
      beyond_it.push_back(fmt::format("\"{}\"", each));
    } else {
      too_late.push_back("the " + each);
    }
  }
  std::vector<std::string> reasons;
  if (!beyond_it.empty())
    reasons.push_back(fmt::format("it cannot {}, and ran without {}",
                                  listed(beyond_it, SIZE_MAX, "or"),
                                  beyond_it.size() == 1 ? "that event" : "those events"));
  if (!too_late.empty()) reasons.push_back("the run is over before " + listed(too_late, 3));
  return fmt::format("{}", fmt::join(reasons, "; and "));
}

const char* Demand::word() const {
  constexpr std::array words{"met", "FAILED", "UNTESTED"};
  return words.at(static_cast<std::size_t>(outcome));
}

std::vector<Demand> demands_on(const Cell& cell) {
  Counts uses;
  for (const Expectation& each : cell.expectations) ++uses[each.metric];
  std::vector<Demand> demands;
  for (const Expectation& each : cell.expectations) {
    Demand& demand = demands.emplace_back(Demand{
        each.metric, each.passed ? Demand::Outcome::met : Demand::Outcome::failed, explain(each)});
    if (uses[each.metric] > 1) demand.name += " " + bounds_of(each);
    if (cell.untested.empty()) continue;
    demand.outcome = Demand::Outcome::untested;
    demand.text += "; but " + tell_untested(cell);
  }
  // A failed expectation may have said as much already.
  std::vector<Flaw> flaws = flaws_not_allowed(cell);
  std::erase_if(flaws, [&](const Flaw& flaw) { return has_failed_on(flaw.kind, cell); });
  if (flaws.empty()) return demands;
  const bool may_be_late =
      flaws.back().kind == Flaw::Kind::missed_messages && cell.tally.all.remainder.late > 0;
  demands.push_back(
      {"disqualified", Demand::Outcome::failed,
       fmt::format("it {}, which no expectation allows{}", tell_flaws(flaws),
                   may_be_late ? R"(; a longer "drain" waits for those that are only late)" : "")});
  return demands;
}

}  // namespace squall::reports
