#pragma once

#include <bit>
#include <optional>

#include "squall/sim/transports/enet/enet_datagram.hpp"

namespace squall::sim {

/// One of a client's connections, counted from 0. A game would reconnect from a new socket to a
/// spare peer of the server's, and so never hear the old connection again. Here the address stays,
/// so each attempt has a peer ID of its own instead.
struct EnetAttempt {
  /// The one that a datagram asks to open.
  static std::optional<EnetAttempt> opened_by(Bytes datagram) {
    std::optional<EnetAttempt> attempt;
    if (enet_peer_of(datagram) != no_enet_peer) return attempt;
    for_each_enet_command(datagram, [&](const EnetCommand& command) {
      if (command.kind() != ENET_PROTOCOL_COMMAND_CONNECT) return;
      const auto data = command.field<std::uint32_t>(offsetof(ENetProtocolConnect, data));
      if (std::popcount(data) % 2 == 0) attempt = EnetAttempt{data >> 1U};
    });
    return attempt;
  }

  /// For `enet_host_connect`. It has even parity, so that a flipped bit names no other attempt.
  [[nodiscard]] std::uint32_t connect_data() const {
    return number << 1U | static_cast<std::uint32_t>(std::popcount(number) % 2);
  }
  [[nodiscard]] std::uint16_t peer_id() const {
    return static_cast<std::uint16_t>(number % no_enet_peer);
  }

  std::uint32_t number = 0;
};

}  // namespace squall::sim
