#include "squall/sim/transports/enet/enet_type.hpp"

#include <fmt/format.h>
#include "squall/core/filter.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/enet/enet_findings.hpp"
#include "squall/sim/transports/enet/enet_library.hpp"
#include "squall/sim/transports/enet/enet_transport.hpp"
#include "squall/sim/transports/enet/enet_wire.hpp"

namespace squall::sim {
namespace {

void declare_enet_end(Keys& keys, EnetOptions& options) {
  keys.usual("mtu", "The largest datagram, with any checksum. Both ends use the client's.")
      .integer(options.mtu, ENET_PROTOCOL_MINIMUM_MTU + Crc32cFilter::size,
               ENET_PROTOCOL_MAXIMUM_MTU);
  keys.usual("flush_on_send", "Calls enet_host_flush after each enet_peer_send.")
      .flag(options.flush_on_send);
  keys.usual("clock_start", "Added to the millisecond clock, to reach its wrap.")
      .integer(options.clock_start, 0, UINT32_MAX);
}

/// Both ends use what the handshake settles on. Before 1.3.18 the server has no say in it.
void agree_on_mtu(const Value& written, BothWays<EnetOptions>& ends, Protocol& protocol) {
  auto& [client, server] = ends;
  constexpr bool server_can_lower = ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18);
  const std::uint32_t agreed = server_can_lower ? std::min(client.mtu, server.mtu) : client.mtu;
  if (server.mtu != agreed && (written.member("mtu") || written.member("server").member("mtu"))) {
    protocol.warnings.push_back(
        {"server-mtu-ignored",
         fmt::format("The server's mtu is {}, but ENet's server adopts the client's, {}. Set mtu "
                     "for both ends.",
                     server.mtu, agreed)});
  }
  client.mtu = server.mtu = agreed;
}

Builder declare_enet(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  auto ends = declare_ends(keys, EnetOptions(), declare_enet_end, "enet_end");
  agree_on_mtu(keys.whole(), ends, protocol);
  // Loaded now, before any thread can fork for a plug-in while the loader is at work.
  if (keys.whole()) libenet();
  protocol.wire = {read_enet, describe_enet, 16, 1};
  protocol.port = 7777;
  protocol.idle_period = ticks.shortest;
  protocol.advice = {advise_on_enet(ends[0]), advise_on_enet(ends[1])};
  return [ends, written = keys.whole()](std::size_t overhead, Protocol& built) mutable {
    leave_room(written, ends, overhead, ENET_PROTOCOL_MINIMUM_MTU);
    built.make = [ends](const Placement& placement) {
      return std::make_unique<EnetTransport>(end_at(ends, placement), placement);
    };
  };
}

}  // namespace

TransportType enet_type() {
  return {
      .name = "enet",
      .summary = "ENet: the system's libenet, unmodified, on the virtual clock.",
      .declare = declare_enet,
      .edges =
          R"({"mtu": [580, 1000], "flush_on_send": [true], "clock_start": [4294966000, 4294960000, 64000]})",
      .space = R"({"flush_on_send": [false, true]})",
      .remedies =
          R"([{"flush_on_send": true}, {"flush_on_send": false}, {"mtu": 1200}, {"mtu": 580}])",
      .findings = enet_findings(),
      .warning_ids = {"server-mtu-ignored"}};
}

}  // namespace squall::sim
