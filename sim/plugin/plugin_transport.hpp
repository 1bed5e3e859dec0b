#pragma once

#include "squall/sim/plugin/guest_boundary.hpp"

namespace squall::sim {

/// One endpoint of a plug-in.
class PluginTransport final : public Transport {
 public:
  /// Throws `BadInput` if the plug-in refuses the options.
  PluginTransport(const squall_plugin2& plugin, const GuestOptions& options,
                  GuestBoundary boundary);
  PluginTransport(const PluginTransport&) = delete;
  PluginTransport& operator=(const PluginTransport&) = delete;
  ~PluginTransport() override;

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override;
  [[nodiscard]] Promises promises() const override { return promises_; }
  [[nodiscard]] Counters counters() const override { return boundary_.counters(); }

 private:
  const squall_plugin2& plugin_;
  GuestBoundary boundary_;
  void* endpoint_ = nullptr;
  Promises promises_;
};

}  // namespace squall::sim
