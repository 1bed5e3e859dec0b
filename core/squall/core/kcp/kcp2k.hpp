// Mirror's kcp2k, without its handshake: KCP and bare datagrams share a
// port, and each datagram starts with a byte that tells which it is, and a four-byte cookie.
#pragma once

#include "squall/core/kcp/kcp_transport.hpp"

namespace squall::kcp {

struct Kcp2kDatagram {
  enum class Channel : std::uint8_t { reliable = 1, unreliable = 2 };
  static constexpr std::size_t header_size = 5;
  /// On either channel, a byte before each message says that it is the game's.
  static constexpr std::size_t mark_size = 1;

  static std::optional<Kcp2kDatagram> read(Bytes datagram);

  Channel channel = Channel::reliable;
  std::uint32_t cookie = 0;
  Bytes body;  ///< KCP's segments, or one message with its mark.
};

/// One end of a KCP connection whose unreliable messages pass KCP by. The conv is the cookie too.
class Kcp2kTransport final : public Transport {
 public:
  /// The MTU includes the header, and stream mode is never used.
  Kcp2kTransport(const Options& options, const Placement& placement);

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override;
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;
  void prefetch_state(Peer /*peer*/) const override { prefetch_object(*this); }
  void prefetch_buffers(Peer peer, Call call) const override {
    reliable_.prefetch_buffers(peer, call);
  }

 private:
  void post(Kcp2kDatagram::Channel channel, Bytes body, Resend resend, Outbox& out) const;
  void take(Time now, Kcp2kDatagram::Channel channel, Bytes marked, Outbox& out);
  void pass_on(Time now, Outbox& out);
  void watch(Time now, Outbox& out);
  void end(Notice::Kind how, Outbox& out);

  KcpTransport reliable_;
  Outbox from_kcp_;
  Buffer marked_;
  Route route_;
  std::size_t mtu_;
  std::uint32_t cookie_;
  std::uint64_t bad_datagrams_ = 0;
  Peer peer_;
  Duration timeout_;
  Duration least_patience_;
  Time heard_ = never;  ///< The last whole message, or else the first tick.
  Time next_ping_{};
  bool is_over_ = false;
};

}  // namespace squall::kcp
