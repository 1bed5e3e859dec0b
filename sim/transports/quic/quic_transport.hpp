// QUIC: the system's ngtcp2, unmodified, on the virtual clock. It opens no socket and keeps no
// secret: `Handshake` and the cipher stand in for TLS. `QuicTransport` is an end, which has one
// `Connection` at a time.
#pragma once

#include "squall/sim/transports/quic/connection.hpp"

namespace squall::sim {

class QuicTransport final : public Transport {
 public:
  QuicTransport(const quic::Options& options, const Placement& placement)
      : end_{options, placement} {}

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  void on_alarm(Time now, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override;
  [[nodiscard]] Time next_alarm() const override {
    return connection_ ? connection_->due() : never;
  }
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override { return end_.statistics.counters(); }

 private:
  [[nodiscard]] bool is_client() const { return end_.placement.role == Role::client; }
  [[nodiscard]] bool has_yet_to_connect() const { return is_client() && session_ == 0; }
  void connect(Time now, Outbox& out);
  bool accept(Time now, Address from, Bytes datagram, Outbox& out);
  void service(Time now, Outbox& out);
  void notify(Notice::Kind kind, Outbox& out) const;

  quic::Connection::End end_;
  std::unique_ptr<quic::Connection> connection_;
  std::uint32_t session_ = 0;  ///< Of the latest connection, counting from 1.
  bool awaits_tick_ = false;   ///< Messages were queued, but not flushed.
};

}  // namespace squall::sim
