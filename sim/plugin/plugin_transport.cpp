#include "squall/sim/plugin/plugin_transport.hpp"

#include <fmt/format.h>

#include "squall/sim/os/linux/isolation.hpp"

namespace squall::sim {
namespace {

/// The outbox, for one call.
class PluginCall : public squall_outbox2 {
 public:
  PluginCall(GuestBoundary& boundary, Outbox& out)
      : squall_outbox2{on_post, on_deliver, on_notify, on_count}, boundary_(boundary), out_(out) {
    boundary.begin_call();
  }

 private:
  /// No exception may pass through the plug-in's frames.
  static void pass(squall_outbox2* base, auto act) {
    auto& self = *static_cast<PluginCall*>(base);
    try {
      act(self.boundary_, self.out_);
    } catch (const ForeignFault& fault) {
      end_isolated(fault);
    }
  }

  static void on_post(squall_outbox2* base, std::uint64_t to, const std::uint8_t* bytes,
                      std::size_t size, std::int32_t is_resend) {
    pass(base,
         [&](GuestBoundary& by, Outbox& out) { by.post(to, {bytes, size}, is_resend != 0, out); });
  }
  static void on_deliver(squall_outbox2* base, std::uint32_t client, std::uint32_t channel,
                         const std::uint8_t* bytes, std::size_t size) {
    pass(base,
         [&](GuestBoundary& by, Outbox& out) { by.deliver(client, channel, {bytes, size}, out); });
  }
  static void on_notify(squall_outbox2* base, std::uint32_t client, std::int32_t notice,
                        std::uint32_t session) {
    pass(base, [&](GuestBoundary& by, Outbox& out) { by.notify(client, notice, session, out); });
  }
  static void on_count(squall_outbox2* base, const char* name, std::uint64_t value) {
    pass(base, [&](GuestBoundary& by, Outbox& /*out*/) { by.count(name, value); });
  }

  GuestBoundary& boundary_;
  Outbox& out_;
  ForeignCall mark_;
};

}  // namespace

PluginTransport::PluginTransport(const squall_plugin2& plugin, const GuestOptions& options,
                                 GuestBoundary boundary)
    : plugin_(plugin), boundary_(std::move(boundary)) {
  std::vector<squall_option> listed;
  for (const auto& [name, value] : options) listed.push_back({name.c_str(), value.c_str()});
  squall_setup2 setup = boundary_.setup();
  setup.options = listed.data();
  setup.option_count = listed.size();
  squall_promises stated = GuestBoundary::usual_promises();
  const char* error = "it gave no reason";
  const ForeignCall call;
  endpoint_ = plugin.create(&setup, &stated, &error);
  if (endpoint_ == nullptr) throw BadInput(fmt::format("refused its options: {}", error));
  promises_ = boundary_.promises(stated);
}

PluginTransport::~PluginTransport() {
  const ForeignCall call;
  plugin_.destroy(endpoint_);
}

SendResult PluginTransport::send(Time now, const Message& message, Outbox& out) {
  const squall_message given = boundary_.message(message);
  PluginCall call(boundary_, out);
  return GuestBoundary::send_result(plugin_.send(endpoint_, boundary_.clock(now), &given, &call));
}

void PluginTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  PluginCall call(boundary_, out);
  plugin_.receive(endpoint_, boundary_.clock(now), boundary_.sender_of(route), datagram.data(),
                  datagram.size(), &call);
}

void PluginTransport::tick(Time now, Outbox& out) {
  PluginCall call(boundary_, out);
  plugin_.tick(endpoint_, boundary_.clock(now), &call);
}

void PluginTransport::command(Time now, const Command& command, Outbox& out) {
  PluginCall call(boundary_, out);
  if (const auto number = boundary_.command(command))
    plugin_.command(endpoint_, boundary_.clock(now), *number, &call);
}

Time PluginTransport::next_wake() const {
  const ForeignCall call;
  return boundary_.wake(plugin_.next_wake(endpoint_));
}

}  // namespace squall::sim
