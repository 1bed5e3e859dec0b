#pragma once

#include <functional>

#include "squall/sim/engine/game/game_parts.hpp"

namespace squall::sim {

/// Hands over the pieces of the flows that have a `pace`, one at a time.
class Pacer {
 public:
  /// The events of `parts` are for `hand_over`.
  explicit Pacer(const GameParts& parts) : parts_(parts) {}

  /// Gives the number of a queue for one client's messages of one flow.
  std::uint32_t add_queue(const Flow& flow, std::uint32_t client);
  void take(std::uint32_t queue, Entry message);
  void hand_over(std::uint32_t queue);
  /// Gives up the rest of each message that still waits, as its last piece.
  void give_up(const std::function<void(std::uint32_t client, const Entry&)>& visit);

 private:
  struct Queue {
    const Flow* flow;
    std::uint32_t client;
    std::uint32_t next_serial = 0;
    Time free_from{};
    Ring<Entry> messages{};  ///< The first has the size that is left of it.
  };
  void schedule(std::uint32_t queue);

  GameParts parts_;
  std::vector<Queue> queues_;
};

}  // namespace squall::sim
