// The application is the game: it makes the flows' messages and their replies, and keeps those that
// must wait for a session. It only queues offers, and knows nothing of datagrams. Its
// `EventCommands` is the scenario's events.
#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/engine/game/packer.hpp"
#include "squall/sim/engine/game/session_state.hpp"
#include "squall/sim/engine/host/machines.hpp"
#include "squall/sim/scenario/per_client.hpp"
#include "squall/sim/scenario/run_spec.hpp"

namespace squall::sim {

class Application {
 public:
  /// The events of `creations` are for `create`. A frozen machine creates nothing.
  Application(const RunSpec& spec, Scheduler::Port creations, Machines& machines);

  void create(std::uint32_t event);
  /// Follows `create`, once its offers are answered: what those cause at one instant comes first.
  void schedule_next(std::uint32_t event);
  /// A message or a reply was handed up.
  void receive(std::uint32_t client, const Entry& entry);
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
  struct End {
    std::uint32_t client;
    Direction sends;
  };
  [[gnu::always_inline]] void prefetch_feed(std::uint32_t event) const {
    prefetch_object(feeds_[event]);
  }
  [[gnu::always_inline]] void prefetch_end(End end) const {
    prefetch_object(clients_[end.client].waiting[end.sends]);
  }
  /// The first, if the flow is a broadcast.
  [[nodiscard]] End sender_of(std::uint32_t event) const {
    return {feeds_[event].client, feeds_[event].direction};
  }
  [[nodiscard]] const Offer* offer_ahead(std::size_t steps) const {
    return steps < fresh_.size() ? &fresh_[steps] : nullptr;
  }

 private:
  struct alignas(cache_line) Feed {
    [[nodiscard]] std::span<const std::uint32_t> clients() const {
      return audience == nullptr ? std::span(&client, 1) : std::span(*audience);
    }

    Source source;
    const std::vector<std::uint32_t>* audience;  ///< Null unless it is a broadcast.
    std::uint32_t client;                        ///< Its only one, or its first.
    std::uint8_t flow;
    Direction direction;
    std::unique_ptr<Packer> packer;  ///< Null unless the flow is packed.
  };
  struct Client {
    SessionState session;
    BothWays<Ring<Entry>> waiting;
  };
  void add_feed(const RunSpec& spec, const Flow& flow, std::uint32_t client,
                const std::vector<std::uint32_t>* audience);
  void schedule(std::uint32_t feed);
  void offer_packed(const Feed& feed);

  const Scenario& scenario_;
  Scheduler::Port creations_;
  Machines& machines_;
  std::vector<std::uint32_t> round_;
  std::vector<std::vector<std::uint32_t>> round_by_instance_;
  std::vector<Feed> feeds_;
  PerClient<Client> clients_;
  Ring<Offer> fresh_;
  Ring<End> ready_;  ///< Ends whose waiting messages are to be offered again.
  Offer offered_again_;
  bool was_just_put_off_ = false;
};

}  // namespace squall::sim
