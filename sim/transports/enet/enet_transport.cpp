#include "squall/sim/transports/enet/enet_transport.hpp"

#include <stdexcept>

#include "squall/sim/base/random.hpp"

namespace squall::sim {
namespace {

/// The data of a disconnect that was asked for. A timeout's is 0.
constexpr enet_uint32 enet_farewell = 0x627965;

std::size_t pieces_of(const ENetPacket& packet) {
  return 1 + packet.dataLength / ENET_HOST_DEFAULT_MTU;
}

enet_uint32 enet_time(Duration duration) { return static_cast<enet_uint32>(duration / 1ms); }

enet_uint32 enet_flags(Reliability reliability, bool is_unsequenced) {
  if (reliability != Reliability::unreliable) return ENET_PACKET_FLAG_RELIABLE;
  // Without this flag, ENet sends a message that needs fragments reliably.
  constexpr enet_uint32 unreliable = ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;
  return is_unsequenced ? unreliable | ENET_PACKET_FLAG_UNSEQUENCED : unreliable;
}

}  // namespace

EnetTransport::EnetTransport(const EnetOptions& options, const Placement& placement)
    : host_(libenet().host_create(nullptr, 1, std::max(options.channels, 1U),
                                  options.incoming_bandwidth, options.outgoing_bandwidth)),
      options_(options),
      placement_(placement) {
  if (host_ == nullptr || host_->socket != virtual_enet_socket)
    throw std::runtime_error("this libenet does not let its sockets be replaced");
  peer_ = host_->peers;
  // ENet mixes the host's address in memory into its seed.
  host_->randomSeed = static_cast<enet_uint32>(scramble(placement.peer + 1));
  host_->mtu = peer()->mtu = options.mtu;
}

EnetTransport::~EnetTransport() {
  state_ = State::over;
  backlog_.give_back(*peer());
  libenet().host_destroy(host_);
}

SendResult EnetTransport::send(Time now, const Message& message, Outbox& out) {
  // A server cannot know whether its client is about to reconnect.
  if (state_ != State::open)
    return state_ == State::over && is_client() ? SendResult::refused : SendResult::not_ready;
  if (queued_ >= most_queued_in_enet) return SendResult::refused;
  enter(now, {}, out);
  ENetPacket* packet =
      libenet().packet_create(message.bytes.data(), message.bytes.size(),
                              enet_flags(message.reliability, options_.unsequenced));
  queued_ += pieces_of(*packet);
  packet->userData = this;
  packet->freeCallback = [](ENetPacket* freed) {
    auto& self = *static_cast<EnetTransport*>(freed->userData);
    self.queued_ -= pieces_of(*freed);
    // A peer that is being reset has left this state before its queues are emptied.
    if ((freed->flags & (ENET_PACKET_FLAG_RELIABLE | ENET_PACKET_FLAG_SENT)) == 0 &&
        self.state_ == State::open && self.peer()->state == ENET_PEER_STATE_CONNECTED) {
      ++self.throttled_;
      if (self.over_bandwidth_ > 0 || self.peer()->packetThrottleLimit < enet_limits.throttle_scale)
        ++self.over_bandwidth_;
    }
  };
  const auto channel = static_cast<enet_uint8>(std::max(message.channel, 1U) - 1);
  if (libenet().peer_send(peer(), channel, packet) != 0) {
    packet->flags |= ENET_PACKET_FLAG_SENT;  // The throttle had no part in this.
    libenet().packet_destroy(packet);
    return SendResult::refused;
  }
  wake_ = 0ns;
  if (options_.flush_on_send) {
    libenet().host_flush(host_);
    backlog_.review(*peer());
    plan_wake(now);
  }
  return SendResult::accepted;
}

void EnetTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  sender_ = route.from;
  const auto asked = is_client() ? std::nullopt : EnetAttempt::opened_by(datagram);
  if (asked && asked->number > attempt_.number) {
    if (state_ == State::open) end(Notice::Kind::closed, out);
    libenet().peer_reset(peer());
    begin(*asked);
  }
  const std::uint16_t id = enet_peer_of(datagram);
  const bool is_stale =
      asked ? asked->number < attempt_.number : id != no_enet_peer && id != attempt_.peer_id();
  service(now, is_stale ? Bytes() : datagram, out);
  if (state_ != State::over && id == attempt_.peer_id()) arrivals_.note(datagram, *peer());
}

void EnetTransport::command(Time now, const Command& command, Outbox& out) {
  const bool reconnects = command.kind == Command::Kind::reconnect;
  if (!is_client() || (!reconnects && command.kind != Command::Kind::disconnect)) return;
  if (state_ != State::over) {
    end(Notice::Kind::closed, out);
    enter(now, {}, out);
    libenet().peer_disconnect_now(peer(), enet_farewell);
  }
  if (!reconnects) return;
  begin({attempt_.number + 1});
  // Told now as well as after the handshake, so that messages wait for that and are not refused.
  out.notify({.kind = Notice::Kind::opened, .session = attempt_.number});
}

void EnetTransport::begin(EnetAttempt attempt) {
  attempt_ = attempt;
  peer()->incomingPeerID = attempt.peer_id();
  arrivals_.restart();
  state_ = State::idle;
  wake_ = 0ns;
}

void EnetTransport::end(Notice::Kind how, Outbox& out) {
  state_ = State::over;
  backlog_.give_back(*peer());
  out.notify({.kind = how, .session = attempt_.number});
}

void EnetTransport::enter(Time now, Bytes datagram, Outbox& out) const {
  enet_world = {enet_time(now) + options_.clock_start, placement_.route.from, sender_, datagram,
                &out};
}

void EnetTransport::service(Time now, Bytes datagram, Outbox& out) {
  if (state_ == State::over) return;
  enter(now, datagram, out);
  if (state_ == State::idle && is_client()) connect();
  if (!datagram.empty()) backlog_.expect(datagram.size(), *peer());
  for (ENetEvent event; libenet().host_service(host_, &event, 0) > 0;) take(event, out);
  if (state_ == State::open) backlog_.review(*peer());
  plan_wake(now);
}

/// ENet has just sent all that it may, so only a call, a datagram or one of its three timers can
/// give it more to do.
void EnetTransport::plan_wake(Time now) {
  wake_ = 0ns;
  if (state_ != State::open || peer()->state != ENET_PEER_STATE_CONNECTED) return;
  const enet_uint32 clock = host_->serviceTime;
  const auto left_of = [&](enet_uint32 interval, enet_uint32 since) {
    return interval - std::min(clock - since, interval);
  };
  const enet_uint32 resend_or_ping =
      enet_list_empty(&peer()->sentReliableCommands)
          ? left_of(peer()->pingInterval, peer()->lastReceiveTime)
          : static_cast<enet_uint32>(std::max(wrapped_difference(peer()->nextTimeout, clock), 0));
  const enet_uint32 throttle =
      left_of(ENET_HOST_BANDWIDTH_THROTTLE_INTERVAL, host_->bandwidthThrottleEpoch);
  wake_ = (now / 1ms + std::min(resend_or_ping, throttle)) * 1ms;
}

void EnetTransport::connect() {
  const ENetAddress server = to_enet(placement_.route.to);
  libenet().host_connect(host_, &server, host_->channelLimit, attempt_.connect_data());
  set_timers();
  state_ = State::connecting;
}

void EnetTransport::set_timers() const {
  const auto& [limit, minimum, maximum] = options_.timeout;
  libenet().peer_timeout(peer(), limit, enet_time(minimum), enet_time(maximum));
  libenet().peer_ping_interval(peer(), enet_time(options_.ping_interval));
}

void EnetTransport::take(const ENetEvent& event, Outbox& out) {
  if (event.type == ENET_EVENT_TYPE_RECEIVE) {
    out.deliver({event.packet->data, event.packet->dataLength}, 0,
                options_.channels == 0 ? 0 : event.channelID + 1U);
    if ((event.packet->flags & ENET_PACKET_FLAG_RELIABLE) == 0) arrivals_.note_delivery();
    libenet().packet_destroy(event.packet);
  } else if (event.type == ENET_EVENT_TYPE_CONNECT) {
    state_ = State::open;
    set_timers();
    // This one sends a command, so a game that wants the defaults does not call it.
    if (const EnetThrottle& throttle = options_.throttle; throttle != EnetThrottle()) {
      libenet().peer_throttle_configure(peer(), enet_time(throttle.interval), throttle.acceleration,
                                        throttle.deceleration);
    }
    out.notify({.kind = Notice::Kind::opened, .session = attempt_.number});
  } else {
    if (backlog_.give_back(*peer())) libenet().peer_reset(peer());
    end(event.data == enet_farewell ? Notice::Kind::closed : Notice::Kind::timed_out, out);
  }
}

Promises EnetTransport::promises() const {
  // The doubling wait may be twice `maximum` when it ends, and may begin only with a ping.
  const Duration later_ping = std::max(options_.ping_interval - EnetOptions().ping_interval, 0ns);
  Promises promises{
      .mtu = options_.mtu,
      .channels = options_.channels,
      .keepalive = true,
      .timeout = options_.timeout.minimum,
      .patience = 2 * std::max(options_.timeout.maximum, EnetTimeout().maximum) + later_ping,
      .packet_timeout = true};
  promises.of(Reliability::unreliable) = {.arrives = false, .in_order = !options_.unsequenced};
  return promises;
}

void EnetTransport::prefetch_state(Peer /*peer*/) const {
  prefetch_object(*this);
  prefetch_object(*peer_);
  // Most of a host is room for large datagrams.
  prefetch_lines<3>(host_);
  prefetch_lines<2>(&host_->commandCount);
  prefetch_lines<2>(&host_->bufferCount);
  prefetch_lines<2>(&host_->receivedAddress);
}

void EnetTransport::prefetch_buffers(Peer /*peer*/, Call call) const {
  if (peer_->channels != nullptr) prefetch_lines<2>(peer_->channels);
  if (call != Call::tick) prefetch_lines<2>(enet_list_begin(&peer_->sentReliableCommands));
  if (call == Call::tick) prefetch_lines<2>(enet_list_begin(&peer_->outgoingCommands));
  if (call == Call::receive) prefetch_lines<2>(&host_->packetData);
}

Counters EnetTransport::counters() const {
  return {{"throttled", throttled_},
          {"over_bandwidth", over_bandwidth_},
          {"discarded_on_arrival", arrivals_.discarded(*peer())},
          {"held_behind_reliable", arrivals_.held()}};
}

}  // namespace squall::sim
