#pragma once

#include "squall/core/session/session.hpp"

namespace squall::session {

/// A player's end. It connects on its first tick, under the id `placement.peer`.
class Client final : public Transport {
 public:
  /// Each reconnect moves the conv on by this, so that clients with nearby convs never meet.
  static constexpr std::uint32_t conv_step = 1U << 16U;

  /// The first session uses `options.kcp.conv`, which must differ between clients.
  Client(const Options& options, const Placement& placement)
      : options_(options), placement_(placement) {}

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override {
    return session_ ? session_->next_wake(options_) : 0ns;
  }
  [[nodiscard]] Promises promises() const override { return promises_of(options_); }
  [[nodiscard]] Counters counters() const override;
  void prefetch_state(Peer peer) const override;
  void prefetch_buffers(Peer peer, Call call) const override;

 private:
  Context context(Time now, Outbox& out) { return {now, out, options_, statistics_}; }
  void connect(Time now, Outbox& out);

  std::optional<Session> session_;
  Options options_;
  Statistics statistics_;
  Buffer scratch_;
  Placement placement_;
  std::uint32_t attempts_ = 0;
};

}  // namespace squall::session
