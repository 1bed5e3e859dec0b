#include "squall/sim/transports/enet_transport.hpp"

#include <arpa/inet.h>
#include <enet/enet.h>

#include <stdexcept>
#include <utility>

#include "squall/sim/random/random.hpp"

namespace squall::sim {
namespace {

/// What ENet's socket and clock see during one call into it.
struct EnetWorld {
  std::uint32_t clock = 0;
  Route route{};
  Bytes incoming{};
  Outbox* out = nullptr;
};
thread_local EnetWorld enet_world;

/// No real descriptor has this number.
constexpr ENetSocket virtual_socket = INT32_MAX;

/// ENet walks its whole queue on every call, so an endless one would take quadratic time.
constexpr std::size_t max_queued = ENET_PEER_RELIABLE_WINDOW_SIZE;
std::size_t pieces_of(const ENetPacket& packet) {
  return 1 + packet.dataLength / ENET_HOST_DEFAULT_MTU;
}

ENetAddress to_enet(const Address& address) { return {htonl(address.host), address.port}; }

}  // namespace

EnetTransport::EnetTransport(const EnetOptions& options, const Placement& placement)
    : options_(options), placement_(placement), host_(enet_host_create(nullptr, 1, 1, 0, 0)) {
  if (host_ == nullptr || host_->socket != virtual_socket)
    throw std::runtime_error("this libenet does not let its sockets be replaced");
  // ENet mixes the host's address in memory into its seed.
  host_->randomSeed = static_cast<enet_uint32>(scramble(placement.peer + 1));
  host_->mtu = host_->peers->mtu = options.mtu;
}

EnetTransport::~EnetTransport() { enet_host_destroy(host_); }

SendResult EnetTransport::send(Time now, const Message& message, Outbox& out) {
  if (state_ != State::open)
    return state_ == State::over ? SendResult::refused : SendResult::not_ready;
  if (queued_ >= max_queued) return SendResult::refused;
  enter(now, {}, out);
  const auto flags = message.reliability == Reliability::unreliable
                         ? ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT
                         : ENET_PACKET_FLAG_RELIABLE;
  ENetPacket* packet = enet_packet_create(message.bytes.data(), message.bytes.size(), flags);
  queued_ += pieces_of(*packet);
  packet->userData = this;
  packet->freeCallback = [](ENetPacket* freed) {
    static_cast<EnetTransport*>(freed->userData)->queued_ -= pieces_of(*freed);
  };
  if (enet_peer_send(host_->peers, 0, packet) != 0) {
    enet_packet_destroy(packet);
    return SendResult::refused;
  }
  if (options_.flush_on_send) enet_host_flush(host_);
  return SendResult::accepted;
}

void EnetTransport::receive(Time now, const Route& /*route*/, Bytes datagram, Outbox& out) {
  service(now, datagram, out);
}

void EnetTransport::enter(Time now, Bytes datagram, Outbox& out) const {
  enet_world = {static_cast<std::uint32_t>(now / 1ms) + options_.clock_start, placement_.route,
                datagram, &out};
}

void EnetTransport::service(Time now, Bytes datagram, Outbox& out) {
  if (state_ == State::over) return;
  enter(now, datagram, out);
  if (state_ == State::idle && placement_.role == Role::client) {
    const ENetAddress server = to_enet(placement_.route.to);
    enet_host_connect(host_, &server, 1, 0);
    state_ = State::connecting;
  }
  for (ENetEvent event; enet_host_service(host_, &event, 0) > 0;) {
    if (event.type == ENET_EVENT_TYPE_RECEIVE) {
      out.deliver({event.packet->data, event.packet->dataLength});
      enet_packet_destroy(event.packet);
    } else {
      state_ = event.type == ENET_EVENT_TYPE_CONNECT ? State::open : State::over;
      out.notify({.kind = state_ == State::open ? Notice::Kind::opened : Notice::Kind::timed_out});
    }
  }
}

Promises EnetTransport::promises() const {
  Promises promises{.mtu = options_.mtu,
                    .keepalive = true,
                    .timeout = ENET_PEER_TIMEOUT_MINIMUM * 1ms,
                    .patience = 2 * ENET_PEER_TIMEOUT_MAXIMUM * 1ms,
                    .packet_timeout = true};
  promises.of(Reliability::unreliable).arrives = false;
  return promises;
}

}  // namespace squall::sim

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): enet.h names no parameters.
using squall::sim::enet_world;

enet_uint32 enet_time_get() { return enet_world.clock; }
enet_uint32 enet_host_random_seed() { return 0; }
ENetSocket enet_socket_create(ENetSocketType /*type*/) { return squall::sim::virtual_socket; }
int enet_socket_set_option(ENetSocket /*socket*/, ENetSocketOption /*option*/, int /*value*/) {
  return 0;
}
void enet_socket_destroy(ENetSocket /*socket*/) {}

int enet_socket_send(ENetSocket /*socket*/, const ENetAddress* /*to*/, const ENetBuffer* buffers,
                     size_t count) {
  for (const ENetBuffer& buffer : std::span(buffers, count)) {
    enet_world.out->write({static_cast<const std::uint8_t*>(buffer.data), buffer.dataLength});
  }
  const auto size = static_cast<int>(enet_world.out->unposted().size());
  enet_world.out->post(enet_world.route);
  return size;
}

int enet_socket_receive(ENetSocket /*socket*/, ENetAddress* from, ENetBuffer* buffers,
                        size_t /*count*/) {
  const squall::Bytes datagram = std::exchange(enet_world.incoming, {});
  if (datagram.size() > buffers->dataLength) return 0;
  std::ranges::copy(datagram, static_cast<std::uint8_t*>(buffers->data));
  *from = squall::sim::to_enet(enet_world.route.to);
  return static_cast<int>(datagram.size());
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
