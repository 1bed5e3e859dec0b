// KCP turbo as a plug-in that asks for every tick, as a wrapper of `ikcp_update` would.
#include "squall/core/kcp/kcp.hpp"
#include "squall/sim/plugin/squall_plugin.h"

namespace {

struct WrappedKcp {
  squall::kcp::Kcp kcp{1};
  squall::Outbox flushed{};

  static WrappedKcp& at(void* endpoint) { return *static_cast<WrappedKcp*>(endpoint); }

  static void* create(const squall_setup2* /*setup*/, squall_promises* promises,
                      const char** /*error*/) {
    auto* const made = new WrappedKcp;
    made->kcp.set_nodelay(1, 10, 2, 1);
    made->kcp.set_windows(128, 128);
    promises->mtu = 1400;
    return made;
  }
  static void destroy(void* endpoint) { delete &at(endpoint); }
  static std::int32_t send(void* endpoint, std::int64_t /*now*/, const squall_message* message,
                           squall_outbox2* /*out*/) {
    return at(endpoint).kcp.send({message->bytes, message->size}) ? SQUALL_ACCEPTED
                                                                  : SQUALL_REFUSED;
  }
  static void receive(void* endpoint, std::int64_t /*now*/, std::uint64_t /*from*/,
                      const std::uint8_t* bytes, std::size_t size, squall_outbox2* out) {
    squall::kcp::Kcp& kcp = at(endpoint).kcp;
    kcp.input({bytes, size});
    while (const auto message = kcp.receive())
      out->deliver(out, 0, 0, message->data(), message->size());
  }
  static void tick(void* endpoint, std::int64_t now, squall_outbox2* out) {
    auto& [kcp, flushed] = at(endpoint);
    kcp.update(static_cast<std::uint32_t>(now / 1'000'000), {flushed});
    for (const auto& datagram : flushed.datagrams())
      out->post(out, SQUALL_PEER, flushed.bytes(datagram).data(), flushed.bytes(datagram).size(),
                0);
    flushed.clear();
  }
  static std::int64_t next_wake(const void* /*endpoint*/) { return 0; }
};

}  // namespace

const squall_plugin2* squall_plugin2_entry() {
  static const squall_plugin2 plugin{SQUALL_PLUGIN_ABI_2,
                                     0,
                                     "{}",
                                     WrappedKcp::create,
                                     WrappedKcp::destroy,
                                     WrappedKcp::send,
                                     WrappedKcp::receive,
                                     WrappedKcp::tick,
                                     WrappedKcp::next_wake,
                                     nullptr};
  return &plugin;
}
