#include "squall/sim/transports/kcp/kcp_sessions.hpp"

#include "squall/core/session/client.hpp"
#include "squall/core/session/service.hpp"
#include "squall/sim/base/stratified.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/kcp/kcp_findings.hpp"
#include "squall/sim/transports/kcp/kcp_wire.hpp"

namespace squall::sim {

void declare_session(const Value& value, SessionSettings& settings) {
  if (value.describing() || !value.is_object()) value.flag(settings.on);
  settings.on = settings.on || value.is_object();
  if (settings.on) {
    value.member("liveness").remedy("checking players by {}").worth_trying({"heartbeat"});
    value.member("timeout").remedy("waiting {} before giving up on a player").worth_trying({"60s"});
  }
  if (!value.is_object()) return;
  session::Options& options = settings.options;
  value.object(
      [&](Keys& keys) {
        keys.usual("heartbeat", "How often the client pings.").duration(options.heartbeat, 10ms);
        keys.usual("timeout", "The silence after which an end closes the session.")
            .duration(options.timeout, 10ms);
        keys.usual("liveness",
                   "`unacked` closes it once a segment has waited `unacked_limit` instead: the "
                   "classic mistake.")
            .choice(options.liveness, {"heartbeat", "unacked"});
        keys.usual("unacked_limit", "See `liveness`.").duration(options.unacked_limit, 10ms);
        keys.usual("scheduler",
                   "`poll` updates every session on each tick; `check` wakes each when it asks.")
            .choice(options.scheduler, {"check", "poll"});
        keys.usual("reject", "The share of clients whose hello is rejected. Each run chooses them.")
            .share(settings.rejected);
      },
      "session");
}

void use_sessions(const BothWays<kcp::Options>& ends, const SessionSettings& settings,
                  const Ticks& ticks, Protocol& protocol) {
  protocol.make = [ends, settings](const Placement& placement) -> std::unique_ptr<Transport> {
    session::Options options = settings.options;
    options.kcp = end_at(ends, placement);
    options.kcp.conv = placement.peer + 1;
    // A service is sized for its players, so that true clients never push each other out.
    options.max_pending = max_clients;
    if (placement.role == Role::client)
      return std::make_unique<session::Client>(options, placement);
    return std::make_unique<session::Service>(
        options, placement, [share = settings.rejected, seed = placement.common_seed](Peer id) {
          return !is_in_share(id, share, seed);
        });
  };
  const session::Options& options = settings.options;
  protocol.shared_server = true;
  protocol.knows_client_by_address = false;
  protocol.rejected_share = settings.rejected;
  protocol.envelope.port = 29901;
  protocol.wire.read = read_session;
  protocol.wire.describe = describe_session;
  protocol.idle_period = options.scheduler == session::Scheduler::poll
                             ? std::min(ticks.shortest, options.heartbeat)
                             : options.heartbeat;
  protocol.commands.insert(
      protocol.commands.end(),
      {Command::Kind::switch_address, Command::Kind::disconnect, Command::Kind::reconnect});
  for (Advice& advice : protocol.guidance.advice) advice.timeouts = counsel_on_timeouts(options);
  warn_about_sessions(options, protocol);
}

}  // namespace squall::sim
