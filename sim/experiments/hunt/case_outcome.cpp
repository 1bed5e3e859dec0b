#include "squall/sim/experiments/hunt/case_outcome.hpp"

#include <xxhash.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "squall/core/endian.hpp"

namespace squall::sim {
namespace {

/// The user's own code is run twice, to see that it repeats, in one case of so many.
constexpr std::size_t cases_to_each_repeat = 4;

/// Four to each doubling, so that a slow climb shows.
std::uint32_t fine_level(std::uint64_t value) {
  const auto width = static_cast<std::uint32_t>(std::bit_width(value));
  return width <= 3 ? static_cast<std::uint32_t>(value)
                    : 4 * (width - 3) + static_cast<std::uint32_t>(value >> (width - 3));
}

std::vector<Reach> reaches_of(const reports::Tally& tally, Duration recovery) {
  std::vector<Reach> reaches{
      {recovery_measure, fine_level(static_cast<std::uint64_t>(recovery / 100ms))}};
  std::uint32_t in_use = 0;
  const auto note = [&](std::string_view name, std::uint64_t value) {
    if (value == 0) return;
    reaches.push_back(
        {XXH32(name.data(), name.size(), 0), static_cast<std::uint32_t>(std::bit_width(value))});
    in_use += reaches.back().measure;
  };
  for (const auto& [name, value] : tally.counters) note(name, value);
  const reports::Sessions sessions = tally.sessions();
  note("sessions opened", sessions.opened);
  note("sessions lost", sessions.opened - sessions.survived);
  note("retransmits", tally.wire.retransmits);
  note("spurious retransmits", tally.wire.spurious_retransmits);
  note("abandoned", tally.all.messages.abandoned);
  // Which of them are in use together is a state, even where none goes further.
  reaches.push_back({recovery_measure + 1, in_use});
  return reaches;
}

CaseOutcome try_case(const HuntTarget& target, std::span<const CaseSeed> cases, std::size_t index) {
  // Programs' cases come one at a time.
  const bool repeats = target.protocol().programs
                           ? cases[index].draws("repeat").one_in(cases_to_each_repeat)
                           : index % cases_to_each_repeat == 0 && !cases[index].is_long();
  Duration recovery{};
  const reports::Tally tally = target.run(target.generate(cases[index]),
                                          {.recovered = [&](Duration took) { recovery = took; },
                                           .only_once = !repeats,
                                           .stops_at_violation = true});
  return {!tally.violations.empty(),
          tally.programs ? tally.wire.datagrams - std::min(tally.wire.dropped, tally.wire.datagrams)
                         : tally.all.messages.delivered,
          reaches_of(tally, recovery)};
}

/// Hands on the outcome of each case from `first` on, up to one that fails or is cut short.
void try_in_turn(const HuntTarget& target, std::span<const CaseSeed> cases, std::size_t first,
                 WallTime ends, const std::function<void(const CaseOutcome&)>& take) {
  const StopWhen stop([&] { return ends != WallTime::max() && WallTime::clock::now() >= ends; });
  try {
    for (std::size_t index = first; index < cases.size() && !interrupted(); ++index) {
      const CaseOutcome outcome = try_case(target, cases, index);
      take(outcome);
      if (outcome.failed) return;
    }
  } catch (const Interrupted&) {
    return;
  }
}

/// Appends the outcomes of further cases, which share a child process, for as long as they hold.
/// Returns whether the next one failed.
bool try_in_one_child(const HuntTarget& target, std::span<const CaseSeed> cases, WallTime ends,
                      std::vector<CaseOutcome>& outcomes) {
  const Isolated child = target.protocol().foreign.isolator->isolate([&](const ChildWriter& write) {
    try_in_turn(target, cases, outcomes.size(), ends, [&](const CaseOutcome& outcome) {
      if (outcome.failed) throw ForeignFault("broke a property");
      Buffer record;
      append_le(record, outcome.delivered);
      append_le(record, outcome.reaches.size());
      for (const Reach& reach : outcome.reaches)
        append_le(record, std::bit_cast<std::uint64_t>(reach));
      write({reinterpret_cast<const char*>(record.data()), record.size()});
    });
  });
  for (ByteReader reader(bytes_of(child.output)); !reader.rest().empty();) {
    CaseOutcome& outcome =
        outcomes.emplace_back(CaseOutcome{.delivered = reader.first<std::uint64_t>()});
    outcome.reaches.resize(reader.first<std::size_t>());
    for (Reach& reach : outcome.reaches)
      reach = std::bit_cast<Reach>(reader.first<std::uint64_t>());
  }
  return child.fault && outcomes.size() < cases.size();
}

}  // namespace

/// A child process costs more than a case, so a plug-in's cases share one. One that fails there may
/// have met what another left behind, so it is judged alone, as its replay will be.
std::vector<CaseOutcome> try_cases(const HuntTarget& target, std::span<const CaseSeed> cases,
                                   WallTime ends) {
  std::vector<CaseOutcome> outcomes;
  if (!target.protocol().foreign || target.protocol().foreign.attend ||
      target.protocol().programs) {
    try_in_turn(target, cases, 0, ends,
                [&](const CaseOutcome& outcome) { outcomes.push_back(outcome); });
    return outcomes;
  }
  while ((outcomes.empty() || !outcomes.back().failed) &&
         try_in_one_child(target, cases, ends, outcomes))
    outcomes.push_back(try_case(target, cases, outcomes.size()));
  return outcomes;
}

}  // namespace squall::sim
