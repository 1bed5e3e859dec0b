#pragma once

#include "squall/sim/network/stage.hpp"

namespace squall::sim {

/// Stands in for an `Egress` that several networks share. Packets wait here until its owner has put
/// those of all the networks in one order, and has noted when each leaves.
struct EgressGate final : Stage {
  struct Waiting {
    Packet packet;
    std::uint32_t client;
    std::optional<Time> leaves{};  ///< Nothing if there was no room for it.
  };
  void take(Packet& packet, Network& /*network*/) override {
    waiting.push_back({packet, packet.datagram->label.client});
  }

  std::vector<Waiting> waiting;
  std::size_t resent = 0;  ///< For `Egress::note_resent`.
};

}  // namespace squall::sim
