#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/engine/game/offer.hpp"
#include "squall/sim/engine/game/session_state.hpp"
#include "squall/sim/scenario/per_client.hpp"

namespace squall::sim {

/// A game's messages on their way to the transports. It keeps those that must wait for a session.
class OfferQueue {
 public:
  struct End {
    std::uint32_t client;
    Direction sends;
  };

  explicit OfferQueue(ClientRange clients) : clients_(clients) {}

  /// A blank one, to be filled in where it lies: copying one that was just written is slow.
  Offer& add() { return fresh_.extend() = {}; }
  void heed(std::uint32_t client, Direction sends, const Notice& notice);

  [[nodiscard]] bool may_have_offers() const { return !fresh_.empty() || !ready_.empty(); }
  /// Null if there is none. It must be answered first, and lasts until any other change.
  const Offer* next_offer();
  /// If so, the transport must not see it yet, and the answer is `not_ready`.
  [[nodiscard]] bool is_behind_others(const Offer& offer) const {
    return !offer.has_waited && !clients_[offer.client].waiting[offer.direction].empty();
  }
  /// Takes the transport's answer, and returns what became of the message: it waits only while
  /// there may yet be a session.
  SendResult answer(const Offer& offer, SendResult result);

  // For looking ahead, in a crowd.
  [[gnu::always_inline]] void prefetch(End end) const {
    prefetch_object(clients_[end.client].waiting[end.sends]);
  }
  [[nodiscard]] const Offer* ahead(std::size_t steps) const {
    return steps < fresh_.size() ? &fresh_[steps] : nullptr;
  }

 private:
  struct Client {
    SessionState session;
    BothWays<Ring<Entry>> waiting;
  };
  PerClient<Client> clients_;
  Ring<Offer> fresh_;
  Ring<End> ready_;  ///< Ends whose waiting messages are to be offered again.
  Offer offered_again_;
  bool was_just_put_off_ = false;
};

}  // namespace squall::sim
