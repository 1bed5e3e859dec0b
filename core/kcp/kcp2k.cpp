#include "squall/core/kcp/kcp2k.hpp"

namespace squall::kcp {
namespace {

constexpr std::uint8_t reliable_mark = 3;
constexpr std::uint8_t unreliable_mark = 4;

Options behind_kcp2k_header(Options options) {
  options.mtu -= static_cast<int>(Kcp2kDatagram::header_size);
  options.stream = false;
  return options;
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
      cookie_(options.conv) {}

SendResult Kcp2kTransport::send(Time now, const Message& message, Outbox& out) {
  const bool is_bare = message.reliability == Reliability::unreliable;
  marked_.resize(Kcp2kDatagram::mark_size + message.bytes.size());
  marked_[0] = is_bare ? unreliable_mark : reliable_mark;
  store_bytes(marked_.data() + Kcp2kDatagram::mark_size, message.bytes);
  if (!is_bare) {
    const SendResult result = reliable_.send(now, {marked_}, from_kcp_);
    pass_on(out);
    return result;
  }
  if (Kcp2kDatagram::header_size + marked_.size() > mtu_) return SendResult::refused;
  post(Kcp2kDatagram::Channel::unreliable, marked_, Resend::no, out);
  return SendResult::accepted;
}

void Kcp2kTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  const auto read = Kcp2kDatagram::read(datagram);
  if (!read || read->cookie != cookie_) {
    ++bad_datagrams_;
  } else if (read->channel == Kcp2kDatagram::Channel::unreliable) {
    deliver(unreliable_mark, read->body, out);
  } else {
    reliable_.receive(now, route, read->body, from_kcp_);
    pass_on(out);
  }
}

void Kcp2kTransport::tick(Time now, Outbox& out) {
  reliable_.tick(now, from_kcp_);
  pass_on(out);
}

void Kcp2kTransport::command(Time now, const Command& command, Outbox& out) {
  reliable_.command(now, command, from_kcp_);
  pass_on(out);
}

Promises Kcp2kTransport::promises() const {
  Promises promises = reliable_.promises();
  promises.mtu = mtu_;
  promises.of(Reliability::unreliable) = bare_promise;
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

void Kcp2kTransport::deliver(std::uint8_t mark, Bytes marked, Outbox& out) {
  if (marked.empty() || marked[0] != mark) {
    ++bad_datagrams_;
  } else {
    out.deliver(marked.subspan(Kcp2kDatagram::mark_size));
  }
}

void Kcp2kTransport::pass_on(Outbox& out) {
  for (const auto& datagram : from_kcp_.datagrams())
    post(Kcp2kDatagram::Channel::reliable, from_kcp_.bytes(datagram), datagram.resend, out);
  for (const auto& delivery : from_kcp_.deliveries())
    deliver(reliable_mark, from_kcp_.bytes(delivery), out);
  from_kcp_.clear();
}

}  // namespace squall::kcp
