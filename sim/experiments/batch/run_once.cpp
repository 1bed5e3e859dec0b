#include "squall/sim/experiments/batch/guard.hpp"
#include "squall/sim/experiments/batch/parts.hpp"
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

}  // namespace

reports::Tally run_once(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks) {
  if (protocol.programs) return run_programs({scenario, protocol, seed}, *protocol.programs, hooks);
  if (protocol.foreign) {
    return run_guarded(scenario, protocol, seed, hooks, Timing::simulated, [&](const Hooks& own) {
      return run_together(scenario, protocol, seed, own);
    });
  }
  const RunSpec spec{scenario, protocol, seed};
  auto tally = scenario.server.egress ? run_behind_egress(spec, hooks) : run_apart(spec, hooks);
  return tally ? std::move(*tally) : run_together(scenario, protocol, seed, hooks);
}

}  // namespace squall::sim
