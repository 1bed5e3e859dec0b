#include "squall/sim/transports/enet/enet_wire.hpp"

#include <fmt/format.h>
#include "squall/core/endian.hpp"
#include "squall/sim/transports/enet/enet_library.hpp"
#include "squall/sim/transports/json_list.hpp"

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
  return as_list(items);
}

}  // namespace squall::sim
