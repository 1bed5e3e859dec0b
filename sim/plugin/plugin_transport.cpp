#include "squall/sim/plugin/plugin_transport.hpp"

#include <fmt/format.h>

#include "squall/sim/os/isolation.hpp"

namespace squall::sim {
namespace {

/// The outbox of either interface, for one call.
class PluginCall : public squall_outbox, public squall_outbox2 {
 public:
  PluginCall(GuestBoundary& boundary, Outbox& out)
      : squall_outbox{post_1, deliver_1, notify_1},
        squall_outbox2{post_2, deliver_2, notify_2, count_2},
        boundary_(boundary),
        out_(out) {
    boundary.begin_call();
  }

 private:
  /// No exception may pass through the plug-in's frames.
  static void pass(auto* base, auto act) {
    auto& self = *static_cast<PluginCall*>(base);
    try {
      act(self.boundary_, self.out_);
    } catch (const ForeignFault& fault) {
      end_isolated(fault);
    }
  }

  static void post_2(squall_outbox2* base, std::uint64_t to, const std::uint8_t* bytes,
                     std::size_t size, std::int32_t is_resend) {
    pass(base,
         [&](GuestBoundary& by, Outbox& out) { by.post(to, {bytes, size}, is_resend != 0, out); });
  }
  static void deliver_2(squall_outbox2* base, std::uint32_t client, std::uint32_t channel,
                        const std::uint8_t* bytes, std::size_t size) {
    pass(base,
         [&](GuestBoundary& by, Outbox& out) { by.deliver(client, channel, {bytes, size}, out); });
  }
  static void notify_2(squall_outbox2* base, std::uint32_t client, std::int32_t notice,
                       std::uint32_t session) {
    pass(base, [&](GuestBoundary& by, Outbox& out) { by.notify(client, notice, session, out); });
  }
  static void count_2(squall_outbox2* base, const char* name, std::uint64_t value) {
    pass(base, [&](GuestBoundary& by, Outbox& /*out*/) { by.count(name, value); });
  }

  static void post_1(squall_outbox* base, const std::uint8_t* bytes, std::size_t size,
                     std::int32_t is_resend) {
    post_2(static_cast<PluginCall*>(base), SQUALL_PEER, bytes, size, is_resend);
  }
  static void deliver_1(squall_outbox* base, const std::uint8_t* bytes, std::size_t size) {
    deliver_2(static_cast<PluginCall*>(base), 0, 0, bytes, size);
  }
  static void notify_1(squall_outbox* base, std::int32_t notice) {
    notify_2(static_cast<PluginCall*>(base), 0, notice, 0);
  }

  GuestBoundary& boundary_;
  Outbox& out_;
  ForeignCall mark_;
};

}  // namespace

template <class Plugin>
PluginTransport<Plugin>::PluginTransport(const Plugin& plugin, const GuestOptions& options,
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
  if constexpr (is_first) {
    const squall_setup first{setup.is_server, setup.client, setup.tick, setup.options,
                             setup.option_count};
    endpoint_ = plugin.create(&first, &stated, &error);
  } else {
    endpoint_ = plugin.create(&setup, &stated, &error);
  }
  if (endpoint_ == nullptr) throw BadInput(fmt::format("refused its options: {}", error));
  promises_ = boundary_.promises(stated);
}

template <class Plugin>
PluginTransport<Plugin>::~PluginTransport() {
  const ForeignCall call;
  plugin_.destroy(endpoint_);
}

template <class Plugin>
SendResult PluginTransport<Plugin>::send(Time now, const Message& message, Outbox& out) {
  const squall_message given = boundary_.message(message);
  PluginCall call(boundary_, out);
  if constexpr (is_first) {
    return GuestBoundary::send_result(plugin_.send(endpoint_, boundary_.clock(now), given.bytes,
                                                   given.size, given.reliability, &call));
  } else {
    return GuestBoundary::send_result(plugin_.send(endpoint_, boundary_.clock(now), &given, &call));
  }
}

template <class Plugin>
void PluginTransport<Plugin>::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  PluginCall call(boundary_, out);
  if constexpr (is_first) {
    plugin_.receive(endpoint_, boundary_.clock(now), datagram.data(), datagram.size(), &call);
  } else {
    plugin_.receive(endpoint_, boundary_.clock(now), boundary_.sender_of(route), datagram.data(),
                    datagram.size(), &call);
  }
}

template <class Plugin>
void PluginTransport<Plugin>::tick(Time now, Outbox& out) {
  PluginCall call(boundary_, out);
  plugin_.tick(endpoint_, boundary_.clock(now), &call);
}

template <class Plugin>
void PluginTransport<Plugin>::command(Time now, const Command& command, Outbox& out) {
  if constexpr (!is_first) {
    PluginCall call(boundary_, out);
    if (const auto number = boundary_.command(command))
      plugin_.command(endpoint_, boundary_.clock(now), *number, &call);
  }
}

template <class Plugin>
Time PluginTransport<Plugin>::next_wake() const {
  const ForeignCall call;
  return boundary_.wake(plugin_.next_wake(endpoint_));
}

template class PluginTransport<squall_plugin>;
template class PluginTransport<squall_plugin2>;

}  // namespace squall::sim
