#include "squall/sim/transports/quic/quic_transport.hpp"

namespace squall::sim {

SendResult QuicTransport::send(Time now, const Message& message, Outbox& out) {
  if (!connection_) return SendResult::not_ready;
  if (message.bytes.size() > quic::largest_message || !connection_->queue(message))
    return SendResult::refused;
  awaits_tick_ = true;
  if (end_.options.flush_on_send) service(now, out);
  return SendResult::accepted;
}

void QuicTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  if (is_client() || !accept(now, route.from, datagram, out)) {
    if (!connection_) return;
    connection_->read(now, route.from, datagram, out);
  }
  service(now, out);
}

void QuicTransport::tick(Time now, Outbox& out) {
  if (has_yet_to_connect()) connect(now, out);
  if (next_wake() <= now) service(now, out);
}

void QuicTransport::on_alarm(Time now, Outbox& out) {
  if (next_alarm() <= now) service(now, out);
}

void QuicTransport::command(Time now, const Command& command, Outbox& out) {
  if (!is_client()) return;
  if (connection_) {
    if (command.kind == Command::Kind::disconnect || command.kind == Command::Kind::reconnect) {
      connection_->close(now, out);
      service(now, out);
    } else if (command.kind == Command::Kind::switch_address &&
               end_.options.migration != quic::Migration::rebinding) {
      connection_->migrate(now);
      service(now, out);
    }
  }
  if (command.kind == Command::Kind::reconnect) connect(now, out);
}

Time QuicTransport::next_wake() const {
  return awaits_tick_ || has_yet_to_connect() ? 0ns : next_alarm();
}

Promises QuicTransport::promises() const {
  const quic::Options& options = end_.options;
  Promises promises{.mtu = options.mtu,
                    .channels = options.channels,
                    .detects_damage = true,
                    .keepalive = options.keep_alive > 0ns,
                    .timeout = options.idle_timeout == 0ns
                                   ? options.handshake_timeout
                                   : std::min(options.idle_timeout, options.handshake_timeout),
                    // The handshake must end in time, whatever else arrives.
                    .packet_timeout = true,
                    .move_may_fail = true};
  promises.of(Reliability::unreliable) = at_most_once;
  return promises;
}

void QuicTransport::connect(Time now, Outbox& out) {
  connection_ = std::make_unique<quic::Connection>(end_, ++session_, now);
  notify(Notice::Kind::opened, out);
  service(now, out);
}

/// A sound first packet of a later session replaces the connection, whose close may have been lost.
bool QuicTransport::accept(Time now, Address from, Bytes datagram, Outbox& out) {
  ngtcp2_pkt_hd first;
  if (ngtcp2_accept(&first, datagram.data(), datagram.size()) != 0 ||
      first.version != NGTCP2_PROTO_VER_V1 || first.scid.datalen != quic::id_size)
    return false;
  const auto session = load_le<std::uint32_t>(first.scid.data);
  if (session <= session_) return false;
  auto next = std::make_unique<quic::Connection>(end_, session, now, from, first);
  next->read(now, from, datagram, out);
  if (next->ending() || !next->has_heard()) return true;
  if (connection_) notify(Notice::Kind::closed, out);
  connection_ = std::move(next);
  session_ = session;
  notify(Notice::Kind::opened, out);
  return true;
}

void QuicTransport::service(Time now, Outbox& out) {
  awaits_tick_ = false;
  if (!connection_) return;
  connection_->service(now, out);
  if (const auto ending = connection_->ending()) {
    notify(*ending, out);
    connection_.reset();
  }
}

void QuicTransport::notify(Notice::Kind kind, Outbox& out) const {
  out.notify({.kind = kind, .peer = end_.placement.peer, .session = session_});
}

}  // namespace squall::sim
