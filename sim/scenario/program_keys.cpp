#include "squall/sim/scenario/program_keys.hpp"

#include <nlohmann/json.hpp>

namespace squall::sim {

void refuse_keys_idle_with_programs(const Value& whole, const Scenario& scenario) {
  whole.member("transports")
      .require(std::ranges::all_of(scenario.protocols,
                                   [](const Protocol& each) { return each.programs.has_value(); }),
               "programs send their own traffic, so they can be compared only with other programs");
  for (const char* key : {"traffic", "game"}) {
    const Value given = whole.member(key);
    given.require(!given || given.json().empty(), "programs send their own; remove this key");
  }
  whole.member("clients").require(scenario.clients() <= ProgramPlan::most_clients,
                                  "are more than the limit of 1000 for programs");
  whole.member("tick").require(scenario.tick == Computer::usual_tick,
                               "programs have their own loops; remove this key");
  const auto has_loop = [](const Computer& each) {
    return each.ticks_are_frames || each.reads != Computer::reads_on_arrival;
  };
  constexpr const char* own_loop = R"(programs have their own loops; remove "tick" and "reads")";
  if (has_loop(scenario.server.computer)) whole.member("server").fail(own_loop);
  if (std::ranges::any_of(scenario.groups, has_loop, &Group::computer))
    whole.member(whole.member("client") ? "client" : "clients").fail(own_loop);
  if (scenario.server.instances > 1)
    whole.member("server")
        .member("instances")
        .fail("the server's program is started once; remove this key");
}

}  // namespace squall::sim
