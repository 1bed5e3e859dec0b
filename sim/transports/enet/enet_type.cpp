#include "squall/sim/transports/enet/enet_type.hpp"

#include <fmt/format.h>
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/enet/enet_findings.hpp"
#include "squall/sim/transports/enet/enet_library.hpp"
#include "squall/sim/transports/enet/enet_transport.hpp"
#include "squall/sim/transports/enet/enet_wire.hpp"

namespace squall::sim {
namespace {

/// Both ends use what the handshake settles on. Before 1.3.18 the server has no say in it.
void agree_on_mtu(const Value& written, BothWays<EnetOptions>& ends, Protocol& protocol) {
  auto& [client, server] = ends;
  constexpr bool server_can_lower = ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18);
  const std::uint32_t agreed = server_can_lower ? std::min(client.mtu, server.mtu) : client.mtu;
  if (server.mtu != agreed && (written.member("mtu") || written.member("server").member("mtu"))) {
    protocol.guidance.warnings.push_back(
        {"server-mtu-ignored",
         fmt::format("The server's mtu is {}, but ENet's server adopts the client's, {}. Set mtu "
                     "for both ends.",
                     server.mtu, agreed)});
  }
  client.mtu = server.mtu = agreed;
}

Builder declare_enet(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  auto ends = declare_enet_options(keys);
  agree_on_mtu(keys.whole(), ends, protocol);
  // Loaded now, before any thread can fork for a plug-in while the loader is at work.
  if (keys.whole()) libenet();
  protocol.wire = {read_enet, describe_enet, 16, 1};
  protocol.envelope.port = 7777;
  protocol.idle_period = ticks.shortest;
  protocol.channels = ends[0].channels;
  protocol.commands = {Command::Kind::disconnect, Command::Kind::reconnect};
  return [ends, written = keys.whole()](std::size_t overhead, Protocol& built) mutable {
    leave_room(written, ends, overhead, ENET_PROTOCOL_MINIMUM_MTU);
    built.guidance.advice = {advise_on_enet(ends[0], ends[1]), advise_on_enet(ends[1], ends[0])};
    built.guidance.calls = enet_calls(ends);
    built.make = [ends](const Placement& placement) {
      return std::make_unique<EnetTransport>(end_at(ends, placement), placement);
    };
  };
}

}  // namespace

TransportType enet_type() {
  return {.name = "enet",
          .summary = "ENet: the system's libenet, unmodified, on the virtual clock.",
          .declare = declare_enet,
          .commands = {{Command::Kind::disconnect, "disconnect", "enet", {.ends_session = true}},
                       {Command::Kind::reconnect, "reconnect", "enet", {.ends_session = true}}},
          .findings = enet_findings(),
          .warning_ids = {"server-mtu-ignored"}};
}

}  // namespace squall::sim
