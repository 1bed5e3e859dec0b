#pragma once

#include "squall/sim/plugin/dialogue.hpp"
#include "squall/sim/plugin/guest_boundary.hpp"

namespace squall::sim::process {

/// One endpoint in a child. Each call throws `ForeignFault` if the child fails.
class ProcessTransport final : public Transport {
 public:
  /// Throws `BadInput` if the child refuses the options.
  ProcessTransport(Dialogue& dialogue, const GuestOptions& options, GuestBoundary boundary);
  ProcessTransport(const ProcessTransport&) = delete;
  ProcessTransport& operator=(const ProcessTransport&) = delete;
  ~ProcessTransport() override { dialogue_.destroy(endpoint_); }

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override { return wake_; }
  [[nodiscard]] Promises promises() const override { return promises_; }
  [[nodiscard]] Counters counters() const override { return boundary_.counters(); }

 private:
  /// Returns the call's result.
  std::int64_t take_replies(Outbox& out);
  void take_output(const Frame& frame, Outbox& out);

  Dialogue& dialogue_;
  GuestBoundary boundary_;
  std::int64_t endpoint_ = dialogue_.new_endpoint();
  Promises promises_;
  Time wake_ = never;
};

}  // namespace squall::sim::process
