#include "squall/sim/transports/plugin/plugin_transport.hpp"

#include <fmt/format.h>

#include "squall/sim/system/files.hpp"
#include "squall/sim/system/isolation.hpp"

namespace squall::sim {
namespace {

/// More output than this from one call is a loop that would take all memory.
constexpr std::size_t max_call_output = std::size_t{1} << 30U;

class PluginOutbox : public squall_outbox {
 public:
  PluginOutbox(Outbox& out, const Route& route)
      : squall_outbox{on_post, on_deliver, on_notify}, out_(out), route_(route) {}

 private:
  static PluginOutbox& charged(squall_outbox* base, std::size_t size) {
    auto& self = *static_cast<PluginOutbox*>(base);
    constexpr std::size_t bookkeeping = 64;
    self.written_ += std::min(size, max_call_output) + bookkeeping;
    if (self.written_ > max_call_output) std::abort();
    return self;
  }
  static void on_post(squall_outbox* base, const std::uint8_t* bytes, std::size_t size,
                      std::int32_t is_resend) {
    const PluginOutbox& self = charged(base, size);
    self.out_.write({bytes, size});
    self.out_.post(self.route_, is_resend != 0 ? Resend::timeout : Resend::no);
  }
  static void on_deliver(squall_outbox* base, const std::uint8_t* bytes, std::size_t size) {
    charged(base, size).out_.deliver({bytes, size});
  }
  static void on_notify(squall_outbox* base, std::int32_t notice) {
    if (notice < SQUALL_OPENED || notice > SQUALL_TIMED_OUT) std::abort();
    charged(base, 0).out_.notify({.kind = static_cast<Notice::Kind>(notice)});
  }

  Outbox& out_;
  Route route_;
  std::size_t written_ = 0;
};

Promises to_promises(const squall_promises& stated) {
  Promises promises{.mtu = stated.mtu,
                    .byte_stream = (stated.traits & SQUALL_BYTE_STREAM) != 0,
                    .detects_damage = (stated.traits & SQUALL_DETECTS_DAMAGE) != 0,
                    .keepalive = (stated.traits & SQUALL_KEEPALIVE) != 0,
                    .timeout = Duration(std::max<std::int64_t>(stated.timeout, 0)),
                    .patience = std::clamp<Duration>(Duration(stated.patience), 1s, 24h),
                    .packet_timeout = (stated.traits & SQUALL_PACKET_TIMEOUT) != 0};
  std::ranges::transform(
      stated.by_reliability, promises.by_reliability.begin(), [](std::uint32_t bits) {
        return Promise{(bits & SQUALL_ARRIVES) != 0, (bits & SQUALL_ONCE) != 0,
                       (bits & SQUALL_IN_ORDER) != 0, (bits & SQUALL_INTACT) != 0};
      });
  return promises;
}

}  // namespace

PluginTransport::PluginTransport(const squall_plugin& plugin, const PluginOptions& options,
                                 const Placement& placement)
    : plugin_(plugin), route_(placement.route) {
  std::vector<squall_option> listed;
  for (const auto& [name, value] : options) listed.push_back({name.c_str(), value.c_str()});
  const squall_setup setup{placement.role == Role::server ? 1 : 0, placement.peer,
                           placement.tick.count(), listed.data(), listed.size()};
  constexpr std::uint32_t all = SQUALL_ARRIVES | SQUALL_ONCE | SQUALL_IN_ORDER | SQUALL_INTACT;
  squall_promises stated{{all, all, all, all}, 0, 1472, SQUALL_NEVER, Promises().patience.count()};
  const char* error = "it gave no reason";
  const ForeignCall call;
  endpoint_ = plugin.create(&setup, &stated, &error);
  if (endpoint_ == nullptr) throw BadInput(fmt::format("refused its options: {}", error));
  promises_ = to_promises(stated);
}

PluginTransport::~PluginTransport() {
  const ForeignCall call;
  plugin_.destroy(endpoint_);
}

SendResult PluginTransport::send(Time now, const Message& message, Outbox& out) {
  PluginOutbox outbox(out, route_);
  const ForeignCall call;
  const std::int32_t result =
      plugin_.send(endpoint_, now.count(), message.bytes.data(), message.bytes.size(),
                   static_cast<std::int32_t>(message.reliability), &outbox);
  return result == SQUALL_ACCEPTED || result == SQUALL_NOT_READY ? static_cast<SendResult>(result)
                                                                 : SendResult::refused;
}

void PluginTransport::receive(Time now, const Route& /*route*/, Bytes datagram, Outbox& out) {
  PluginOutbox outbox(out, route_);
  const ForeignCall call;
  plugin_.receive(endpoint_, now.count(), datagram.data(), datagram.size(), &outbox);
}

void PluginTransport::tick(Time now, Outbox& out) {
  PluginOutbox outbox(out, route_);
  const ForeignCall call;
  plugin_.tick(endpoint_, now.count(), &outbox);
}

Time PluginTransport::next_wake() const {
  const ForeignCall call;
  const Time wake(plugin_.next_wake(endpoint_));
  return wake > never / 2 ? never : wake;
}

}  // namespace squall::sim
