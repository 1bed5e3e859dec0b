#pragma once

#include <algorithm>

#include "squall/core/transport.hpp"

namespace squall::sim {

/// Sends a datagram of one size at even intervals, whatever becomes of them.
class SteadyStream final : public Transport {
 public:
  SteadyStream(std::size_t size, Duration interval, Time first)
      : datagram_(size), interval_(interval), next_(first) {}

  SendResult send(Time /*now*/, const Message& /*message*/, Outbox& /*out*/) override {
    return SendResult::refused;
  }
  void receive(Time /*now*/, const Route& /*route*/, Bytes /*datagram*/, Outbox& /*out*/) override {
  }
  void tick(Time now, Outbox& out) override {
    // A real clock may be far behind, and must not owe a flood.
    constexpr int longest_burst = 256;
    next_ = std::max(next_, now - longest_burst * interval_);
    for (; next_ <= now; next_ += interval_) {
      out.write(datagram_);
      out.post({});
    }
  }
  [[nodiscard]] Time next_wake() const override { return next_; }
  [[nodiscard]] Promises promises() const override { return {.mtu = datagram_.size()}; }

 private:
  Buffer datagram_;
  Duration interval_;
  Time next_;
};

}  // namespace squall::sim
