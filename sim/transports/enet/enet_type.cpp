#include "squall/sim/transports/enet/enet_type.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "squall/sim/base/platform.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/enet/enet_findings.hpp"
#include "squall/sim/transports/enet/enet_use.hpp"
#include "squall/sim/transports/enet/enet_wire.hpp"

namespace squall::sim {
namespace {

/// Both ends use what the handshake settles on. Before 1.3.18 the server has no say in it.
[[maybe_unused]] void agree_on_mtu(const Value& written, bool server_can_lower,
                                   BothWays<EnetOptions>& ends, Protocol& protocol) {
  auto& [client, server] = ends;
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
  if (!keys.whole()) return nullptr;
  if constexpr (has_enet) {
    // This loads it now, before any thread can fork for a plug-in while the loader is at work.
    const std::array version = version_of_enet();
    protocol.libraries["ENet"] = fmt::format("{}", fmt::join(version, "."));
    agree_on_mtu(keys.whole(), version >= std::array{1U, 3U, 18U}, ends, protocol);
    protocol.wire = {read_enet, describe_enet, 16, 1};
  } else {
    protocol.lack("ENet " + needs_library("libenet", "libenet-dev"));
  }
  protocol.envelope.port = 7777;
  protocol.idle_period = ticks.shortest;
  protocol.is_serviced_on_each_frame = true;
  protocol.channels = ends[0].channels;
  protocol.commands = {Command::Kind::disconnect, Command::Kind::reconnect};
  return [ends, written = keys.whole()](std::size_t overhead, Protocol& built) mutable {
    leave_room(written, ends, overhead, enet_limits.least_mtu);
    built.guidance.advice = {advise_on_enet(ends[0], ends[1]), advise_on_enet(ends[1], ends[0])};
    built.guidance.calls = enet_calls(ends);
    if constexpr (has_enet) built.make = enet_factory(ends);
  };
}

}  // namespace

TransportType enet_type() {
  return {.name = "enet",
          .summary = "ENet: the real library, unmodified, on the virtual clock.",
          .declare = declare_enet,
          .commands = {{Command::Kind::disconnect, "disconnect", "enet", {.ends_session = true}},
                       {Command::Kind::reconnect, "reconnect", "enet", {.ends_session = true}}},
          .findings = enet_findings(),
          .warning_ids = {"server-mtu-ignored"}};
}

}  // namespace squall::sim
