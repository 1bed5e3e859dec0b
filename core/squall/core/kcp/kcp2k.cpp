#include "squall/core/kcp/kcp2k.hpp"

namespace squall::kcp {
namespace {

constexpr std::array<std::uint8_t, 1> ping_message{2};
constexpr std::uint8_t reliable_mark = 3;
constexpr std::uint8_t unreliable_mark = 4;
constexpr std::array<std::uint8_t, 1> goodbye_message{5};
constexpr int goodbyes = 5;
constexpr Duration ping_interval = 1s;

Options behind_kcp2k_header(Options options) {
  options.mtu -= static_cast<int>(Kcp2kDatagram::header_size);
  options.stream = false;
  return options;
}

/// The soonest that it can give up, however it is retuned. Fast resends may follow each other at
/// KCP's shortest interval, and each timeout is longer than the last by half the least of them.
Duration least_patience(const Options& options) {
  constexpr Duration interval = 10ms;
  const std::int64_t resends = std::max(options.dead_link - 1, 1U);
  const std::int64_t fast =
      options.fast_limit > 0 ? std::min<std::int64_t>(options.fast_limit, resends) : resends;
  const std::int64_t least_ms = std::min<Duration>(options.min_rto.value_or(30ms), 30ms) / 1ms;
  Duration waited = fast * interval;
  for (std::int64_t timeouts = 0; timeouts < resends - fast && waited < options.timeout; ++timeouts)
    waited += std::max<Duration>((least_ms + timeouts * (least_ms / 2)) * 1ms, interval);
  return std::min(waited, options.timeout);
}

}  // namespace

std::optional<Kcp2kDatagram> Kcp2kDatagram::read(Bytes datagram) {
  if (datagram.size() < header_size) return std::nullopt;
  const Channel channel{datagram[0]};
  if (channel != Channel::reliable && channel != Channel::unreliable) return std::nullopt;
  return Kcp2kDatagram{channel, load_le<std::uint32_t>(&datagram[1]),
                       datagram.subspan(header_size)};
}

Kcp2kTransport::Kcp2kTransport(const Options& options, const Placement& placement)
    : reliable_(behind_kcp2k_header(options), placement),
      route_(placement.route),
      mtu_(static_cast<std::size_t>(options.mtu)),
      cookie_(options.conv),
      peer_(placement.peer),
      timeout_(options.timeout),
      least_patience_(least_patience(options)) {}

SendResult Kcp2kTransport::send(Time now, const Message& message, Outbox& out) {
  if (is_over_) return SendResult::refused;
  const bool is_bare = message.reliability == Reliability::unreliable;
  marked_.resize(Kcp2kDatagram::mark_size + message.bytes.size());
  marked_[0] = is_bare ? unreliable_mark : reliable_mark;
  store_bytes(marked_.data() + Kcp2kDatagram::mark_size, message.bytes);
  if (!is_bare) {
    const SendResult result = reliable_.send(now, {marked_}, from_kcp_);
    pass_on(now, out);
    return result;
  }
  if (Kcp2kDatagram::header_size + marked_.size() > mtu_) return SendResult::refused;
  post(Kcp2kDatagram::Channel::unreliable, marked_, Resend::no, out);
  return SendResult::accepted;
}

void Kcp2kTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  if (is_over_) return;
  const auto read = Kcp2kDatagram::read(datagram);
  if (!read || read->cookie != cookie_) {
    ++bad_datagrams_;
  } else if (read->channel == Kcp2kDatagram::Channel::unreliable) {
    take(now, read->channel, read->body, out);
  } else {
    reliable_.receive(now, route, read->body, from_kcp_);
    pass_on(now, out);
  }
}

void Kcp2kTransport::tick(Time now, Outbox& out) {
  if (timeout_ != never && !is_over_) watch(now, out);
  if (is_over_) return;
  reliable_.tick(now, from_kcp_);
  pass_on(now, out);
}

void Kcp2kTransport::command(Time now, const Command& command, Outbox& out) {
  reliable_.command(now, command, from_kcp_);
  pass_on(now, out);
}

Time Kcp2kTransport::next_wake() const {
  if (timeout_ == never) return reliable_.next_wake();
  if (is_over_) return never;
  if (heard_ == never || reliable_.is_dead()) return 0ns;
  return std::min({reliable_.next_wake(), next_ping_, heard_ + timeout_});
}

void Kcp2kTransport::watch(Time now, Outbox& out) {
  if (heard_ == never) {
    heard_ = now;
    next_ping_ = now + ping_interval;
  }
  if (now >= heard_ + timeout_ || reliable_.is_dead()) {
    end(Notice::Kind::timed_out, out);
  } else if (now >= next_ping_) {
    reliable_.send(now, {ping_message}, from_kcp_);
    next_ping_ = now + ping_interval;
  }
}

void Kcp2kTransport::end(Notice::Kind how, Outbox& out) {
  for (int copy = 0; copy < goodbyes; ++copy)
    post(Kcp2kDatagram::Channel::unreliable, goodbye_message, Resend::no, out);
  is_over_ = true;
  out.notify({how, peer_});
}

Promises Kcp2kTransport::promises() const {
  Promises promises = reliable_.promises();
  promises.mtu = mtu_;
  promises.of(Reliability::unreliable) = bare_promise;
  if (timeout_ == never) return promises;
  promises.keepalive = promises.packet_timeout = true;
  promises.timeout = least_patience_;
  return promises;
}

Counters Kcp2kTransport::counters() const {
  Counters counters = reliable_.counters();
  std::ranges::find(counters, "bad_datagrams", &Counter::name)->value += bad_datagrams_;
  return counters;
}

void Kcp2kTransport::post(Kcp2kDatagram::Channel channel, Bytes body, Resend resend,
                          Outbox& out) const {
  std::uint8_t* header = out.extend(Kcp2kDatagram::header_size);
  header[0] = static_cast<std::uint8_t>(channel);
  store_le(header + 1, cookie_);
  out.write(body);
  out.post(route_, resend);
}

void Kcp2kTransport::take(Time now, Kcp2kDatagram::Channel channel, Bytes marked, Outbox& out) {
  const bool is_reliable = channel == Kcp2kDatagram::Channel::reliable;
  if (heard_ != never) heard_ = now;
  if (!marked.empty() && marked[0] == (is_reliable ? reliable_mark : unreliable_mark)) {
    out.deliver(marked.subspan(Kcp2kDatagram::mark_size));
  } else if (timeout_ == never ||
             !std::ranges::equal(marked, is_reliable ? ping_message : goodbye_message)) {
    ++bad_datagrams_;
  } else if (!is_reliable) {
    end(Notice::Kind::closed, out);
  }
}

void Kcp2kTransport::pass_on(Time now, Outbox& out) {
  for (const auto& datagram : from_kcp_.datagrams())
    post(Kcp2kDatagram::Channel::reliable, from_kcp_.bytes(datagram), datagram.resend, out);
  for (const auto& delivery : from_kcp_.deliveries())
    take(now, Kcp2kDatagram::Channel::reliable, from_kcp_.bytes(delivery), out);
  from_kcp_.clear();
}

}  // namespace squall::kcp
