#pragma once

#include "squall/core/tcp/tcp_transport.hpp"

namespace squall::sim {

/// The sending end of a TCP connection that always has more to send.
class Download final : public Transport {
 public:
  Download(const tcp::Options& options, const Placement& placement)
      : tcp_(options, placement), chunk_(8 * (options.mtu - tcp::header_size)) {}

  SendResult send(Time /*now*/, const Message& /*message*/, Outbox& /*out*/) override {
    return SendResult::refused;
  }
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override {
    tcp_.receive(now, route, datagram, out);
    top_up(now, out);
  }
  void tick(Time now, Outbox& out) override {
    tcp_.tick(now, out);
    top_up(now, out);
  }
  [[nodiscard]] Time next_wake() const override { return tcp_.next_wake(); }
  [[nodiscard]] Promises promises() const override { return tcp_.promises(); }

 private:
  /// The most that Linux was measured to keep in flight with its default buffers. In a queue with
  /// no limit, this is all that bounds the delay.
  static constexpr std::size_t send_buffer = 2'300'000;

  void top_up(Time now, Outbox& out) {
    while (tcp_.unsent() < std::ssize(chunk_) && tcp_.held() < send_buffer)
      tcp_.send(now, {chunk_}, out);
  }

  tcp::TcpTransport tcp_;
  Buffer chunk_;  ///< Of whole segments, so that none goes out short.
};

}  // namespace squall::sim
