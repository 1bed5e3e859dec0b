// Reads ENet's datagrams, whatever bytes they hold.
#pragma once

#include "squall/core/endian.hpp"
#include "squall/sim/transports/enet/enet_library.hpp"

namespace squall::sim {

/// What a datagram is addressed to before the handshake has named a peer.
inline constexpr std::uint16_t no_enet_peer = ENET_PROTOCOL_MAXIMUM_PEER_ID;

inline std::uint16_t enet_peer_of(Bytes datagram) {
  return datagram.size() < 2 ? no_enet_peer
                             : load_be<std::uint16_t>(datagram.data()) & no_enet_peer;
}

struct EnetCommand {
  template <class Integer>
  [[nodiscard]] Integer field(std::size_t offset) const {
    return load_be<Integer>(&header[offset]);
  }
  [[nodiscard]] unsigned kind() const { return header[0] & unsigned{ENET_PROTOCOL_COMMAND_MASK}; }
  [[nodiscard]] bool is_reliable() const {
    return (header[0] & ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE) != 0;
  }
  [[nodiscard]] std::uint8_t channel() const { return header[1]; }
  /// Its own if it is reliable; or else that of the reliable one before it on its channel.
  [[nodiscard]] std::uint16_t number() const { return field<std::uint16_t>(2); }
  [[nodiscard]] std::size_t data_length() const {
    switch (kind()) {
      case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        return field<std::uint16_t>(offsetof(ENetProtocolSendReliable, dataLength));
      case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
      case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
      case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
      case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
        // All four have the length at the same place.
        return field<std::uint16_t>(offsetof(ENetProtocolSendFragment, dataLength));
      default:
        return 0;
    }
  }
  [[nodiscard]] std::size_t size() const { return header.size() + data_length(); }

  Bytes header;
};

void for_each_enet_command(Bytes datagram, auto visit) {
  ByteReader reader(datagram);
  const Bytes peer = reader.first_bytes(2);
  if (reader.ok() &&
      (load_be<std::uint16_t>(peer.data()) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) != 0)
    reader.first_bytes(2);
  while (reader.ok() && !reader.rest().empty()) {
    const unsigned kind = EnetCommand{reader.rest()}.kind();
    const EnetCommand command{reader.first_bytes(
        kind < ENET_PROTOCOL_COMMAND_COUNT ? libenet().command_size(static_cast<enet_uint8>(kind))
                                           : 0)};
    if (command.header.empty()) return;
    reader.first_bytes(command.data_length());
    if (reader.ok()) visit(command);
  }
}

}  // namespace squall::sim
