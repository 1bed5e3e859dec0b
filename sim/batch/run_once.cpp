#include <fmt/format.h>

#include "squall/sim/batch/run.hpp"
#include "squall/sim/system/isolation.hpp"

namespace squall::sim {
namespace {

// A child writes each happening as this mark, the struct and its bytes; and last its tally.
constexpr char happening_mark = '!';
static_assert(std::is_trivially_copyable_v<Happening>);

std::string encode(const Happening& happening) {
  std::string record(1 + sizeof happening, happening_mark);
  std::memcpy(&record[1], &happening, sizeof happening);
  return record.append(happening.text());
}

std::string_view replay_happenings(std::string_view output, const Observer& observer) {
  while (output.starts_with(happening_mark) && output.size() > sizeof(Happening)) {
    Happening happening;
    std::memcpy(static_cast<void*>(&happening), &output[1], sizeof happening);
    output.remove_prefix(1 + sizeof happening);
    happening.bytes = bytes_of(output.substr(0, happening.bytes.size()));
    output.remove_prefix(happening.bytes.size());
    observer(happening);
  }
  return output;
}

reports::Tally run_together(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                            const Hooks& hooks) {
  Simulation simulation({scenario, protocol, seed}, hooks);
  simulation.run_to_end();
  return simulation.finish();
}

/// Clients that cannot affect each other are run a few at a time, which fit the processor's cache.
/// The tally is that of running them together. Nothing, if that cannot be vouched for.
std::optional<reports::Tally> run_apart(const Scenario& scenario, const Protocol& protocol,
                                        std::uint64_t seed, const Hooks& hooks) {
  constexpr std::uint32_t few = 8;
  const std::uint32_t clients = scenario.clients();
  if (clients <= few) return std::nullopt;

  reports::Tally counts;
  std::uint64_t held_bytes = 0;
  for (std::uint32_t begin = 0; begin < clients; begin += few) {
    const std::uint32_t end = std::min(begin + few, clients);
    Hooks own{.every_tick = hooks.every_tick};
    if (hooks.progress)
      own.progress = [&](double share) {
        hooks.progress((begin + share * (end - begin)) / clients);
      };
    Simulation simulation({scenario, protocol, seed, ClientRange{begin, end}}, own);
    if (simulation.couples_clients()) return std::nullopt;
    simulation.run_to_end();
    counts.merge(simulation.collect());
    held_bytes += simulation.peak_held_bytes();
    // Unchecked damage can misroute, and the limit on memory and the first violation are shared.
    if (counts.counters.contains("damage_unchecked") || held_bytes > Simulation::max_held_bytes ||
        !counts.violations.empty())
      return std::nullopt;
  }
  return Meter::conclude(std::move(counts), scenario, seed);
}

reports::Tally run_in_child(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                            const Observer& observer) {
  const Isolated child = isolate([&](const ChildWriter& write) {
    Hooks hooks;
    if (observer) hooks.observer = [&](const Happening& happening) { write(encode(happening)); };
    write(reports::to_json(run_together(scenario, protocol, seed, hooks)));
  });
  const std::string_view rest = replay_happenings(child.output, observer);
  if (child.ending == Isolated::Ending::finished) return reports::tally_from_json(rest);

  reports::Tally tally = scenario.blank_tally();
  tally.runs = 1;
  const bool hung = child.ending == Isolated::Ending::hung;
  const Time time = std::min(Time(child.last_sign_of_life), never / 2);
  tally.add({hung ? "hang" : "crash", seed, time.count(),
             hung ? fmt::format("plug-in {} did not return from a call within {} s", protocol.name,
                                hang_limit.count())
                  : fmt::format("plug-in {} crashed, with {}", protocol.name, child.cause)});
  const std::string text = tally.violations[0].property + ": " + tally.violations[0].detail;
  if (observer)
    observer({.kind = Happening::Kind::violation, .time = time, .bytes = bytes_of(text)});
  return tally;
}

}  // namespace

reports::Tally run_once(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks) {
  if (!protocol.foreign) {
    auto tally = hooks.observer ? std::nullopt : run_apart(scenario, protocol, seed, hooks);
    return tally ? std::move(*tally) : run_together(scenario, protocol, seed, hooks);
  }
  reports::Tally tally = run_in_child(scenario, protocol, seed, hooks.observer);
  const bool ended_early =
      tally.failed_runs.contains("crash") || tally.failed_runs.contains("hang");
  if (!ended_early && run_in_child(scenario, protocol, seed, {}).digest != tally.digest) {
    tally.add({"determinism", seed, 0,
               fmt::format("plug-in {} is not deterministic: two runs of this seed differ; look "
                           "for a real clock, random numbers or uninitialised bytes",
                           protocol.name)});
  }
  return tally;
}

}  // namespace squall::sim
