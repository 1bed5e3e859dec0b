#pragma once

#include <map>

#include "squall/core/transport.hpp"
#include "squall/sim/plugin/squall_plugin.h"

namespace squall::sim {

using PluginOptions = std::map<std::string, std::string>;

class PluginTransport final : public Transport {
 public:
  /// Throws `BadInput` if the plug-in refuses the options.
  PluginTransport(const squall_plugin& plugin, const PluginOptions& options,
                  const Placement& placement);
  PluginTransport(const PluginTransport&) = delete;
  PluginTransport& operator=(const PluginTransport&) = delete;
  ~PluginTransport() override;

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override;
  [[nodiscard]] Promises promises() const override { return promises_; }

 private:
  const squall_plugin& plugin_;
  Route route_;
  void* endpoint_ = nullptr;
  Promises promises_;
};

}  // namespace squall::sim
