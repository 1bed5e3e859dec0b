#pragma once

#include "squall/core/mercury/interface.hpp"

namespace squall::mercury {

/// The names under which the original counts the times that it met each `Trap`.
inline constexpr std::array<const char*, trap_count> trap_counters{
    "trap_1", "trap_2", "trap_3", "trap_4", "trap_5", "trap_6", "trap_7"};

/// One end of a plain channel, or of `channels` indexed ones numbered from 1.
/// An offload moves a channel to an interface of its own, with a new address.
class MercuryTransport final : public Transport {
 public:
  MercuryTransport(ChannelOptions options, std::uint32_t channels, const Placement& placement);

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override {
    return offloads_ == 0 ? hosts_[0]->next_wake() : timers_.earliest();
  }
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;
  void prefetch_state(Peer peer) const override;
  void prefetch_buffers(Peer peer, Call call) const override;

 private:
  [[nodiscard]] ChannelKey key_of(std::uint32_t channel) const;
  void offload(Time now, const Command& command, Outbox& out);
  void hand_up(std::uint32_t host, Outbox& out);
  void review_criticals(Outbox& out);
  /// Channels with packets that are not acknowledged, and nothing to make them resend.
  [[nodiscard]] std::uint64_t count_silent_tails() const;

  const Interface* first_host_ = nullptr;  ///< It lies first, so that one cache line leads to it.
  ChannelOptions options_;
  std::uint32_t channels_;
  Placement placement_;
  std::vector<std::unique_ptr<Interface>> hosts_;  ///< The first host, then one for each channel.
  std::vector<std::uint32_t> host_of_channel_;
  std::map<Address, std::uint32_t> host_at_;
  std::vector<std::uint32_t> awaiting_criticals_;
  TimerQueue timers_;  ///< By host, once there is more than one.
  std::vector<std::uint32_t> due_;
  std::uint32_t offloads_ = 0;
  Statistics retired_;  ///< Of the hosts that are gone.
};

}  // namespace squall::mercury
