#pragma once

#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/engine/game/game.hpp"
#include "squall/sim/engine/game/packer.hpp"
#include "squall/sim/engine/host/machines.hpp"
#include "squall/sim/scenario/run_spec.hpp"

namespace squall::sim {

/// The scenario's `traffic`: messages by the clock alone, and a reply to each if a flow asks for
/// one.
class Flows final : public Game {
 public:
  /// The events of `creations` are for `create`. A frozen machine creates nothing.
  Flows(const RunSpec& spec, Scheduler::Port creations, Machines& machines, OfferQueue& offers);

  void create(std::uint32_t event) override;
  void schedule_next(std::uint32_t event) override;
  void receive(std::uint32_t client, const Entry& entry) override;
  [[nodiscard]] bool couples_clients() const override { return false; }

  void prefetch(std::uint32_t event) const override { prefetch_object(feeds_[event]); }
  /// The first, if the flow is a broadcast.
  [[nodiscard]] std::optional<OfferQueue::End> sender_of(std::uint32_t event) const override {
    return OfferQueue::End{feeds_[event].client, feeds_[event].direction};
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
  void add_feed(const RunSpec& spec, const Flow& flow, std::uint32_t client,
                const std::vector<std::uint32_t>* audience);
  void schedule(std::uint32_t feed);
  void offer_packed(const Feed& feed);

  const Scenario& scenario_;
  Scheduler::Port creations_;
  Machines& machines_;
  OfferQueue& offers_;
  std::vector<std::uint32_t> round_;
  std::vector<std::vector<std::uint32_t>> round_by_instance_;
  std::vector<Feed> feeds_;
};

}  // namespace squall::sim
