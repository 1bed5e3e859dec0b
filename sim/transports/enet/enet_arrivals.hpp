#pragma once

#include <map>

#include "squall/sim/transports/enet/enet_datagram.hpp"

namespace squall::sim {

/// Follows the unreliable messages that reach one end, as ENet does not say what it does with them.
class EnetArrivals {
 public:
  /// A copy of a message is known as such until so many others have come.
  static constexpr std::size_t remembered = 1024;

  /// After ENet has read the datagram.
  void note(Bytes datagram, const ENetPeer& peer);
  void note_delivery() { ++delivered_; }
  /// Messages are numbered afresh from here on.
  void restart();

  /// Those that arrived whole, but that ENet has neither handed up nor kept.
  [[nodiscard]] std::uint64_t discarded(const ENetPeer& peer) const;
  /// Those that arrived before a reliable message that was sent ahead of them on their channel.
  [[nodiscard]] std::uint64_t held() const { return held_; }

 private:
  struct Partial {
    std::uint64_t id;
    std::uint32_t missing;
    std::vector<bool> has;
  };

  [[nodiscard]] bool is_copy(std::uint8_t sequence, std::uint64_t id) const;
  bool completes(const EnetCommand& fragment, std::uint64_t id);
  void remember(std::uint8_t sequence, std::uint64_t id);

  std::vector<std::uint64_t> recent_;
  std::map<std::uint8_t, std::uint64_t> highest_;  ///< Spares most messages a search of `recent_`.
  std::vector<Partial> partials_;
  std::uint64_t whole_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t held_ = 0;
  std::size_t oldest_ = 0;  ///< In `recent_`, once that is full.
};

}  // namespace squall::sim
