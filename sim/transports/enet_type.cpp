#include <fmt/format.h>

#include "squall/core/endian.hpp"
#include "squall/sim/transports/enet_library.hpp"
#include "squall/sim/transports/enet_transport.hpp"
#include "squall/sim/transports/protocol.hpp"
#include "squall/sim/transports/wire_formats.hpp"

namespace squall::sim {
namespace {

struct EnetCommand {
  unsigned kind;
  bool reliable;
  std::uint8_t channel;
  std::uint16_t number;
  std::size_t size;
};

std::size_t data_length(unsigned kind, Bytes command) {
  if (kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE)
    return load_be<std::uint16_t>(&command[offsetof(ENetProtocolSendReliable, dataLength)]);
  const bool has_data = kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE ||
                        kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT ||
                        kind == ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED ||
                        kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT;
  // All four have the length at the same place.
  return has_data ? load_be<std::uint16_t>(&command[offsetof(ENetProtocolSendFragment, dataLength)])
                  : 0;
}

void for_each_command(Bytes datagram, auto visit) {
  ByteReader reader(datagram);
  const Bytes peer = reader.first_bytes(2);
  if (reader.ok() &&
      (load_be<std::uint16_t>(peer.data()) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) != 0)
    reader.first_bytes(2);
  while (!reader.rest().empty()) {
    const unsigned kind = reader.rest()[0] & static_cast<unsigned>(ENET_PROTOCOL_COMMAND_MASK);
    const Bytes command = reader.first_bytes(
        kind < ENET_PROTOCOL_COMMAND_COUNT ? libenet().command_size(static_cast<enet_uint8>(kind))
                                           : 0);
    if (command.empty()) return;
    const std::size_t length = reader.first_bytes(data_length(kind, command)).size();
    visit(EnetCommand{kind, (command[0] & ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE) != 0, command[1],
                      load_be<std::uint16_t>(&command[2]), command.size() + length});
  }
}

void declare_enet_end(Keys& keys, EnetOptions& options) {
  keys.usual("mtu", "The largest datagram, with any checksum. Both ends use the client's.")
      .integer(options.mtu, ENET_PROTOCOL_MINIMUM_MTU + 4, ENET_PROTOCOL_MAXIMUM_MTU);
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

void declare_enet(Keys& keys, Duration tick, Protocol& protocol) {
  auto ends = declare_ends(keys, EnetOptions(), declare_enet_end, "enet_end");
  agree_on_mtu(keys.whole(), ends, protocol);
  // Loaded now, before any thread can fork for a plug-in while the loader is at work.
  if (keys.whole()) libenet();
  const std::size_t trailer = declare_checksum(keys, protocol);
  for (EnetOptions& end : ends) end.mtu -= static_cast<std::uint32_t>(trailer);
  protocol.make = [ends](const Placement& placement) {
    return std::make_unique<EnetTransport>(end_at(ends, placement), placement);
  };
  protocol.wire = {read_enet, describe_enet, trailer, 16, 1};
  protocol.port = 7777;
  protocol.idle_period = tick;
  protocol.advice.spurious =
      "ENet's timeout is the round trip plus four times its variation, with no floor, and has no "
      "option.";
  protocol.advice.timeouts =
      "ENet gives a peer up after 5 to 30 s without any ACK, or once the doubling wait for one "
      "packet's resend reaches 5 s; see enet_peer_timeout.";
}

}  // namespace

void read_enet(Bytes datagram, WireMonitor& monitor) {
  for_each_command(datagram, [&](const EnetCommand& command) {
    if (!command.reliable) return;
    // The handshake and pings are numbered on channel 255.
    monitor.select(command.channel == 0 ? 0 : 1);
    monitor.data(command.number, 1, command.size, false);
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
  for_each_command(datagram, [&](const EnetCommand& command) {
    items.push_back(fmt::format(R"({{"kind":"{}","channel":{},"seq":{},"len":{}}})",
                                kinds.at(command.kind), command.channel, command.number,
                                command.size));
  });
  return fmt::format("[{}]", fmt::join(items, ","));
}

TransportType enet_type() {
  return {
      "enet",
      "ENet: the system's libenet, unmodified, on the virtual clock.",
      {},
      declare_enet,
      R"({"mtu": [580, 1000], "flush_on_send": [true], "clock_start": [4294966000, 4294960000, 64000]})",
      R"({"flush_on_send": [false, true]})"};
}

}  // namespace squall::sim
