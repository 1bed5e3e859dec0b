#pragma once

#include "squall/core/transport.hpp"

struct _ENetHost;  // NOLINT(bugprone-reserved-identifier): ENet's own name.

namespace squall::sim {

struct EnetOptions {
  std::uint32_t mtu = 1400;
  bool flush_on_send = false;
  std::uint32_t clock_start = 1000;
};

/// One end of a connection in the system's own libenet. No socket is opened.
class EnetTransport final : public Transport {
 public:
  /// ENet walks its whole queue on every call, so an endless one would take quadratic time.
  static constexpr std::size_t max_queued = 4096;

  EnetTransport(const EnetOptions& options, const Placement& placement);
  EnetTransport(const EnetTransport&) = delete;
  EnetTransport& operator=(const EnetTransport&) = delete;
  ~EnetTransport() override;

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override { service(now, {}, out); }
  [[nodiscard]] Time next_wake() const override { return state_ == State::over ? never : 0ns; }
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override { return {{"throttled", throttled_}}; }

 private:
  enum class State : std::uint8_t { idle, connecting, open, over };
  void enter(Time now, Bytes datagram, Outbox& out) const;
  void service(Time now, Bytes datagram, Outbox& out);

  EnetOptions options_;
  Placement placement_;
  _ENetHost* host_;
  std::size_t queued_ = 0;  ///< Fragments that ENet has not finished with.
  std::uint64_t throttled_ = 0;
  State state_ = State::idle;
};

}  // namespace squall::sim
