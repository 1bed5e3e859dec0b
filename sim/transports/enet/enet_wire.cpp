#include "squall/sim/transports/enet/enet_wire.hpp"

#include <fmt/format.h>
#include "squall/sim/transports/enet/enet_datagram.hpp"
#include "squall/sim/transports/json_list.hpp"

namespace squall::sim {

void read_enet(Bytes datagram, WireMonitor& monitor) {
  for_each_enet_command(datagram, [&](const EnetCommand& command) {
    if (!command.is_reliable()) return;
    // The handshake and pings are numbered on channel 255, which is kept next to the first.
    const std::uint32_t channel = command.channel();
    monitor.select(channel == 0 ? 0 : channel % 255 + 1);
    monitor.belongs_to(
        command.kind() == ENET_PROTOCOL_COMMAND_CONNECT
            ? command.field<std::uint16_t>(offsetof(ENetProtocolConnect, outgoingPeerID))
            : enet_peer_of(datagram));
    monitor.data(command.number(), 1, command.size(), false);
  });
}

std::string describe_enet(Bytes datagram) {
  constexpr std::array kinds{"none",
                             "ack",
                             "connect",
                             "verify_connect",
                             "disconnect",
                             "ping",
                             "reliable",
                             "unreliable",
                             "fragment",
                             "unsequenced",
                             "bandwidth_limit",
                             "throttle_configure",
                             "unreliable_fragment"};
  std::vector<std::string> items;
  for_each_enet_command(datagram, [&](const EnetCommand& command) {
    items.push_back(fmt::format(R"({{"kind":"{}","channel":{},"seq":{},"len":{}}})",
                                kinds.at(command.kind()), command.channel(), command.number(),
                                command.size()));
  });
  return as_list(items);
}

}  // namespace squall::sim
