#pragma once

#include "squall/core/kcp/driver.hpp"

namespace squall::kcp {

/// One end of a bare KCP connection. Every message is carried as reliable.
class KcpTransport final : public Transport {
 public:
  KcpTransport(const Options& options, const Placement& placement)
      : route_(placement.route), driver_(options, placement.tick), options_(options) {}

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override { driver_.tick(now, {out, route_}); }
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override { return driver_.next_wake(); }
  [[nodiscard]] Promises promises() const override { return promises_of(options_); }
  [[nodiscard]] Counters counters() const override;
  [[nodiscard]] bool is_dead() const { return driver_.kcp().dead(); }
  void prefetch_state(Peer /*peer*/) const override { prefetch_object(driver_); }
  void prefetch_buffers(Peer /*peer*/, Call call) const override {
    driver_.kcp().prefetch_buffers(call);
  }

 private:
  Route route_;
  std::uint64_t peak_send_queue_ = 0;
  Driver driver_;
  Options options_;
  std::uint64_t bad_datagrams_ = 0;
};

}  // namespace squall::kcp
