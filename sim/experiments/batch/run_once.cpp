#include "squall/sim/experiments/batch/guard.hpp"
#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/batch/run_programs.hpp"

namespace squall::sim {
namespace {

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

}  // namespace

reports::Tally run_once(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks) {
  if (protocol.programs) return run_programs({scenario, protocol, seed}, *protocol.programs, hooks);
  if (protocol.foreign) {
    return run_guarded(scenario, protocol, seed, hooks, Timing::simulated, [&](const Hooks& own) {
      return run_together(scenario, protocol, seed, own);
    });
  }
  auto tally = hooks.observer ? std::nullopt : run_apart(scenario, protocol, seed, hooks);
  return tally ? std::move(*tally) : run_together(scenario, protocol, seed, hooks);
}

}  // namespace squall::sim
