#include "squall/sim/transports/enet/enet_transport.hpp"

#include <stdexcept>

#include "squall/sim/random/random.hpp"
#include "squall/sim/transports/enet/enet_library.hpp"

namespace squall::sim {
namespace {

std::size_t pieces_of(const ENetPacket& packet) {
  return 1 + packet.dataLength / ENET_HOST_DEFAULT_MTU;
}

}  // namespace

EnetTransport::EnetTransport(const EnetOptions& options, const Placement& placement)
    : options_(options), placement_(placement), host_(libenet().host_create(nullptr, 1, 1, 0, 0)) {
  if (host_ == nullptr || host_->socket != virtual_enet_socket)
    throw std::runtime_error("this libenet does not let its sockets be replaced");
  // ENet mixes the host's address in memory into its seed.
  host_->randomSeed = static_cast<enet_uint32>(scramble(placement.peer + 1));
  host_->mtu = host_->peers->mtu = options.mtu;
}

EnetTransport::~EnetTransport() {
  state_ = State::over;
  libenet().host_destroy(host_);
}

SendResult EnetTransport::send(Time now, const Message& message, Outbox& out) {
  if (state_ != State::open)
    return state_ == State::over ? SendResult::refused : SendResult::not_ready;
  if (queued_ >= max_queued) return SendResult::refused;
  enter(now, {}, out);
  const auto flags = message.reliability == Reliability::unreliable
                         ? ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT
                         : ENET_PACKET_FLAG_RELIABLE;
  ENetPacket* packet = libenet().packet_create(message.bytes.data(), message.bytes.size(), flags);
  queued_ += pieces_of(*packet);
  packet->userData = this;
  packet->freeCallback = [](ENetPacket* freed) {
    auto& self = *static_cast<EnetTransport*>(freed->userData);
    self.queued_ -= pieces_of(*freed);
    // A peer that is being reset has left this state before its queues are emptied.
    if ((freed->flags & (ENET_PACKET_FLAG_RELIABLE | ENET_PACKET_FLAG_SENT)) == 0 &&
        self.state_ == State::open && self.host_->peers->state == ENET_PEER_STATE_CONNECTED)
      ++self.throttled_;
  };
  if (libenet().peer_send(host_->peers, 0, packet) != 0) {
    libenet().packet_destroy(packet);
    return SendResult::refused;
  }
  if (options_.flush_on_send) libenet().host_flush(host_);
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
    libenet().host_connect(host_, &server, 1, 0);
    state_ = State::connecting;
  }
  for (ENetEvent event; libenet().host_service(host_, &event, 0) > 0;) {
    if (event.type == ENET_EVENT_TYPE_RECEIVE) {
      out.deliver({event.packet->data, event.packet->dataLength});
      libenet().packet_destroy(event.packet);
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
