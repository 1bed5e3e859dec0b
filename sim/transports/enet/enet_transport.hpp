#pragma once

#include "squall/core/transport.hpp"
#include "squall/sim/transports/enet/enet_arrivals.hpp"
#include "squall/sim/transports/enet/enet_attempt.hpp"
#include "squall/sim/transports/enet/enet_backlog.hpp"
#include "squall/sim/transports/enet/enet_options.hpp"

namespace squall::sim {

/// One end of a connection in ENet. No socket is opened.
class EnetTransport final : public Transport {
 public:
  EnetTransport(const EnetOptions& options, const Placement& placement);
  EnetTransport(const EnetTransport&) = delete;
  EnetTransport& operator=(const EnetTransport&) = delete;
  ~EnetTransport() override;

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override { service(now, {}, out); }
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override { return state_ == State::over ? never : wake_; }
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;
  void prefetch_state(Peer peer) const override;
  void prefetch_buffers(Peer peer, Call call) const override;

 private:
  enum class State : std::uint8_t { idle, connecting, open, over };

  [[nodiscard]] ENetPeer* peer() const { return peer_; }
  [[nodiscard]] bool is_client() const { return placement_.role == Role::client; }
  void enter(Time now, Bytes datagram, Outbox& out) const;
  void service(Time now, Bytes datagram, Outbox& out);
  void plan_wake(Time now);
  void take(const ENetEvent& event, Outbox& out);
  void connect();
  void set_timers() const;
  void begin(EnetAttempt attempt);
  void end(Notice::Kind how, Outbox& out);

  ENetHost* host_;
  ENetPeer* peer_ = nullptr;
  EnetOptions options_;
  Placement placement_;
  Address sender_{};  ///< Of the latest datagram.
  EnetAttempt attempt_;
  EnetArrivals arrivals_;
  EnetBacklog backlog_;
  std::size_t queued_ = 0;  ///< Fragments that ENet has not finished with.
  std::uint64_t throttled_ = 0;
  /// Those of them since a bandwidth limit first shut the throttle, which is slow to open again.
  std::uint64_t over_bandwidth_ = 0;
  State state_ = State::idle;
  Time wake_{};
};

}  // namespace squall::sim
