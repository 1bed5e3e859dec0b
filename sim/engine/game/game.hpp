#pragma once

#include "squall/reports/result/tally.hpp"
#include "squall/sim/engine/game/offer_queue.hpp"

namespace squall::sim {

/// What is sent and when, in answer to the clock and to what has arrived. It only adds to an
/// `OfferQueue`, and knows nothing of datagrams. Plain `Flows` are one kind.
class Game {
 public:
  Game() = default;
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  virtual ~Game() = default;

  /// One of the events that it has scheduled is due.
  virtual void create(std::uint32_t event) = 0;
  /// Follows `create`, once its offers are answered: what those cause at one instant comes first.
  virtual void schedule_next(std::uint32_t /*event*/) {}
  /// A message on this client's connection was handed up, at either end.
  virtual void receive(std::uint32_t client, const Entry& entry) = 0;
  /// Whether what arrives for one client can change what another sends. If so, they run together.
  [[nodiscard]] virtual bool couples_clients() const = 0;
  /// Adds its own counts, once the run is over.
  virtual void finish(reports::Tally& /*tally*/) {}

  // For looking ahead, in a crowd. A wrong answer costs only time.
  virtual void prefetch(std::uint32_t /*event*/) const {}
  [[nodiscard]] virtual std::optional<OfferQueue::End> sender_of(std::uint32_t /*event*/) const {
    return std::nullopt;
  }
};

}  // namespace squall::sim
