#pragma once

#include "squall/core/transport.hpp"

namespace squall::sim {

/// Holds the place of an end that is elsewhere, or gone.
class AbsentEnd final : public Transport {
 public:
  SendResult send(Time /*now*/, const Message& /*message*/, Outbox& /*out*/) override {
    return SendResult::refused;
  }
  void receive(Time /*now*/, const Route& /*route*/, Bytes /*datagram*/, Outbox& /*out*/) override {
  }
  void tick(Time /*now*/, Outbox& /*out*/) override {}
  [[nodiscard]] Time next_wake() const override { return never; }
  [[nodiscard]] Promises promises() const override { return {.mtu = SIZE_MAX}; }
};

}  // namespace squall::sim
