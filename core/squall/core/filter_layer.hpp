#pragma once

#include <memory>

#include "squall/core/transport.hpp"

namespace squall {

/// A transport around a transport, which stands between it and the wire. For each datagram, either
/// way, it may pass on none or many, at once or on a timer of its own. Messages, commands and
/// notices go straight through. No hook is called from within another.
class FilterLayer : public Transport {
 public:
  SendResult send(Time now, const Message& message, Outbox& out) final;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) final;
  void tick(Time now, Outbox& out) final;
  void command(Time now, const Command& command, Outbox& out) final;
  void on_alarm(Time now, Outbox& out) final;
  [[nodiscard]] Time next_wake() const final;
  [[nodiscard]] Time next_alarm() const final;
  void prefetch_state(Peer peer) const override { inner_->prefetch_state(peer); }
  void prefetch_buffers(Peer peer, Call call) const override {
    inner_->prefetch_buffers(peer, call);
  }
  [[nodiscard]] Promises promises() const override { return inner_->promises(); }
  [[nodiscard]] Counters counters() const override { return inner_->counters(); }

 protected:
  explicit FilterLayer(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}

  /// Hands a datagram to the inner transport. For `on_incoming` and `on_timer`.
  void pass_in(Time now, const Route& route, Bytes datagram) {
    inner_->receive(now, route, datagram, from_inner_);
  }

 private:
  /// The inner transport has sent `datagram`, whose bytes last only for this call.
  virtual void on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                           Outbox& out) = 0;
  virtual void on_incoming(Time now, const Route& route, Bytes datagram, Outbox& out) = 0;
  /// Called by the first alarm or tick at or after `next_timer`.
  virtual void on_timer(Time /*now*/, Outbox& /*out*/) {}
  [[nodiscard]] virtual Time next_timer() const { return never; }

  void pass_out(Time now, Outbox& out);

  std::unique_ptr<Transport> inner_;
  Outbox from_inner_;
};

}  // namespace squall
