#pragma once

#include <deque>

#include "squall/sim/engine/game/pacer.hpp"
#include "squall/sim/engine/game/packer.hpp"
#include "squall/sim/engine/game/repeater.hpp"

namespace squall::sim {

/// The scenario's `traffic`: messages by the clock, or after a reply, and the replies to them.
class Flows final : public Game {
 public:
  Flows(const GameParts& parts, Pacer& pacer);

  void create(std::uint32_t event) override;
  void schedule_next(std::uint32_t event) override;
  /// It takes a `game`'s messages too, which may carry its acknowledgements.
  void receive(std::uint32_t client, const Entry& entry) override;
  [[nodiscard]] bool couples_clients() const override { return false; }

  void prefetch(std::uint32_t event) const override { prefetch_object(feeds_[event]); }
  /// The first, if the flow is a broadcast.
  [[nodiscard]] std::optional<OfferQueue::End> sender_of(std::uint32_t event) const override {
    return OfferQueue::End{feeds_[event].client, feeds_[event].direction};
  }

 private:
  using Clients = std::vector<std::uint32_t>;
  struct PacedQueue {
    std::uint32_t number;
  };
  using Packing = std::variant<Packer, Repeater, PacedQueue>;

  struct alignas(cache_line) Feed {
    [[nodiscard]] std::span<const std::uint32_t> clients() const {
      return audience == nullptr ? std::span(&client, 1) : std::span(*audience);
    }

    Source source;
    const Clients* audience;  ///< Null unless it is a broadcast.
    std::uint32_t client;     ///< Its only one, or its first.
    std::uint8_t flow;
    Direction direction;
    Time ends;
    std::unique_ptr<Packing> packing;  ///< Null unless the flow is packed.
  };
  void add_feeds(const Flow& flow, const Clients& round);
  void add_feed(const Flow& flow, std::uint32_t client, const Clients* audience);
  std::unique_ptr<Packing> packing_for(const Flow& flow, std::uint32_t client);
  void schedule(std::uint32_t feed);
  void offer_packed(const Feed& feed);
  void react(std::uint32_t feed, const Entry& entry);

  GameParts parts_;
  const Scenario& scenario_;
  Pacer& pacer_;
  std::deque<Clients> audiences_;
  std::vector<Feed> feeds_;
  std::multimap<std::uint32_t, std::uint32_t> listeners_;  ///< By client, the feeds that react.
};

}  // namespace squall::sim
