#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/api/answers.hpp"
#include "squall/sim/experiments/batch/guard.hpp"
#include "squall/sim/live/live.hpp"
#include "squall/sim/live/proxy.hpp"

namespace squall::sim::api {

Answer live(const Study& study, const std::optional<Address>& server, const Control& control) {
  const StopWhen stop(control.should_stop);
  Batch batch{.jobs = control.jobs, .progress = control.share_done()};
  batch.run = [&](const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                  const Hooks& hooks) {
    return run_guarded(scenario, protocol, seed, hooks, Timing::real, [&](const Hooks& own) {
      return server ? run_echo_client(scenario, protocol, seed, *server)
                    : run_live(scenario, protocol, seed, own);
    });
  };
  reports::Result result = run_study(study, batch);
  result.recipe = recipe_for("live", study, server ? R"( --connect "$SERVER")" : "");
  result.recipe->caveat = "It runs on the real clock, so its figures will differ a little.";
  return answer_of(study, std::move(result));
}

Answer echo(const Study& study, Address local, const std::function<void(Address)>& listening,
            const Control& control) {
  const StopWhen stop(control.should_stop);
  const CellPlan& plan = study.cells.front();
  reports::Cell cell = plan.blank();
  cell.tally = run_guarded(
      plan.scenario(), plan.protocol(), plan.scenario().seed, {}, Timing::real, [&](const Hooks&) {
        return run_echo_server(plan.scenario(), plan.protocol(), local, listening);
      });
  const reports::Tally& tally = cell.tally;
  const bool failed = !tally.violations.empty();
  return {
      {study.first().name, study.resolved, study.first().deadlines, {cell}, {}, interrupted(), {}},
      failed ? reports::printable(reports::explain(tally.violations[0])) + "\n"
             : fmt::format("Echoed {} messages, {} bytes, for {} peers.\n",
                           tally.counter("echoed_messages"), tally.counter("echoed_bytes"),
                           tally.counter("peers")),
      "",
      "",
      failed};
}

ProxyAnswer proxy(const Scenario& scenario, const ProxyRequest& request, const Control& control) {
  const StopWhen stop(control.should_stop);
  Proxy proxy(scenario, {request.listen, request.to, request.max_clients, request.capture});
  if (request.listening) request.listening(proxy.address());
  proxy.run(request.length, request.unreachable);
  return {proxy.report(), proxy.report_as_json()};
}

}  // namespace squall::sim::api
