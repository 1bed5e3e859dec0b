#include "squall/sim/transports/quic/connection.hpp"

#include <new>
#include <utility>

#include "squall/sim/transports/quic/callbacks.hpp"
#include "squall/sim/transports/quic/settings.hpp"

namespace squall::sim::quic {
namespace {

ngtcp2_conn_info figures_of(ngtcp2_conn* conn) {
  ngtcp2_conn_info figures;
  ngtcp2_conn_get_conn_info(conn, &figures);
  return figures;
}

}  // namespace

Connection::Connection(End& end, std::uint32_t session)
    : end_(&end),
      session_(session),
      random_(Random(end.placement.peer)
                  .named(end.placement.role == Role::client ? "client" : "server")
                  .numbered(session)),
      route_(end.placement.route),
      handshake_(end.options.certificate_size),
      backlog_(end.options, end.statistics),
      receiver_(end.options.channels) {}

Connection::Connection(End& end, std::uint32_t session, Time now) : Connection(end, session) {
  create(now, route_.to, nullptr);
}

Connection::Connection(End& end, std::uint32_t session, Time now, Address client,
                       const ngtcp2_pkt_hd& first)
    : Connection(end, session) {
  create(now, client, &first);
}

void Connection::create(Time now, Address remote, const ngtcp2_pkt_hd* first) {
  ngtcp2_settings settings = settings_for(end_->options, now);
  settings.rand_ctx.native_handle = this;
  ngtcp2_transport_params parameters = parameters_for(end_->options);
  Path path({route_.from, remote});
  const ngtcp2_cid own = draw_id();
  ngtcp2_conn* made = nullptr;
  int error = 0;
  if (first == nullptr) {
    const ngtcp2_cid servers = draw_id();
    error = ngtcp2_conn_client_new(&made, &servers, &own, &path.get(), NGTCP2_PROTO_VER_V1,
                                   &Callbacks::table(), &settings, &parameters, nullptr, this);
  } else {
    parameters.original_dcid = first->dcid;
    note_original_id(parameters);
    error = ngtcp2_conn_server_new(&made, &first->scid, &own, &path.get(), NGTCP2_PROTO_VER_V1,
                                   &Callbacks::table(), &settings, &parameters, nullptr, this);
  }
  if (error != 0) throw std::bad_alloc();
  conn_.reset(made);
  ngtcp2_conn_set_tls_native_handle(made, this);
  const Duration keep_alive = end_->options.keep_alive;
  ngtcp2_conn_set_keep_alive_timeout(made, keep_alive > 0ns ? stamp(keep_alive) : no_keep_alive);
}

ngtcp2_cid Connection::draw_id() {
  ngtcp2_cid id{};
  id.datalen = id_size;
  store_le(id.data, session_);
  draw(MutableBytes(id.data, id_size).subspan(sizeof session_));
  return id;
}

void Connection::draw(MutableBytes bytes) {
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random_.bits());
}

std::uint64_t Connection::in_flight() const { return figures_of(conn_.get()).bytes_in_flight; }

Duration Connection::probe_timeout() const { return Duration(ngtcp2_conn_get_pto(conn_.get())); }

void Connection::read(Time now, Address from, Bytes datagram, Outbox& out) {
  if (datagram.empty()) return;
  Path path({route_.from, end_->placement.role == Role::client ? route_.to : from});
  reading_into_ = &out;
  const std::uint64_t before = probes_.is_probing() ? in_flight() : 0;
  const int error = ngtcp2_conn_read_pkt(conn_.get(), &path.get(), nullptr, datagram.data(),
                                         datagram.size(), stamp(now));
  if (before > 0 && in_flight() < before) probes_.note_acknowledgement();
  // Damage can make a header ask for another version, and we have only one.
  if (error != 0 && error != NGTCP2_ERR_RECV_VERSION_NEGOTIATION) fail(now, error, out);
}

void Connection::service(Time now, Outbox& out) {
  if (!ending_ && !was_deadlocked_ && ngtcp2_conn_get_cwnd_left(conn_.get()) == 0 &&
      is_deadlocked(now)) {
    was_deadlocked_ = true;
    ++end_->statistics.datagram_deadlocks;
  }
  if (!ending_) due_ <= now ? expire(now, out) : write(now, out, false);
  // What was just read or written may have set a timer in the past. One that stays there is put
  // off, so that time moves on.
  for (int tries = 0; !ending_; ++tries) {
    const ngtcp2_tstamp expiry = ngtcp2_conn_get_expiry(conn_.get());
    if (expiry > stamp(now) || tries == 8) {
      due_ = expiry > stamp(now) ? Time(std::min(expiry, stamp(never))) : now + 1ms;
      return;
    }
    expire(now, out);
  }
}

void Connection::expire(Time now, Outbox& out) {
  const std::uint64_t before = in_flight();
  if (const int error = ngtcp2_conn_handle_expiry(conn_.get(), stamp(now))) {
    fail(now, error, out);
  } else {
    // A timer that declares a loss is not the probe's.
    write(now, out, before > 0 && in_flight() == before && probes_.is_due(now, probe_timeout()));
  }
}

/// At most a send quantum goes at once, and ngtcp2 then paces the next.
void Connection::write(Time now, Outbox& out, bool may_probe) {
  const Options& options = end_->options;
  std::array<std::uint8_t, most_mtu> buffer;
  Path path(route_);
  std::uint64_t flying = in_flight();
  for (std::size_t left = ngtcp2_conn_get_send_quantum(conn_.get()) / options.mtu; left > 0;
       --left) {
    // The window is never under two packets, so those that run no probe timer can never fill it.
    if (options.datagram_probe && backlog_.has_datagrams() &&
        sent_.unprobed(flying) >= options.mtu && backlog_.add_probe())
      ++end_->statistics.datagram_probes;
    const ngtcp2_ssize size =
        backlog_.write(conn_.get(), path.get(), {buffer.data(), options.mtu}, stamp(now));
    if (size == 0) break;
    if (size < 0) {
      fail(now, static_cast<int>(size), out);
      return;
    }
    const Bytes datagram(buffer.data(), static_cast<std::size_t>(size));
    const std::uint64_t before = std::exchange(flying, in_flight());
    if (flying > before) {
      probes_.note_asking(now);
      // A packet that tries a larger MTU is sent by a timer of its own.
      if (datagram.size() <= ngtcp2_conn_get_path_max_tx_udp_payload_size(conn_.get()) &&
          std::exchange(may_probe, false)) {
        probes_.note_probe();
        ++end_->statistics.probe_timeouts;
      }
    }
    Resend resend = Resend::no;
    if (sent_.note(datagram)) resend = probes_.is_probing() ? Resend::probe : Resend::fast;
    out.write(datagram);
    out.post({end_->placement.route.from, path.remote()}, resend);
  }
  ngtcp2_conn_update_pkt_tx_time(conn_.get(), stamp(now));
}

/// DATAGRAMs fill its window, and no probe has gone, though one is long overdue.
bool Connection::is_deadlocked(Time now) {
  const ngtcp2_conn_info figures = figures_of(conn_.get());
  return sent_.unprobed(figures.bytes_in_flight) >= figures.cwnd && !probes_.is_probing() &&
         ngtcp2_conn_get_handshake_completed(conn_.get()) != 0 &&
         now > probes_.last_asked() + 3 * probe_timeout();
}

void Connection::migrate(Time now) {
  Route moved = route_;
  ++moved.from.host;
  Path path(moved);
  // ngtcp2 declines before the handshake is confirmed, or with no spare ID. A probe then shows the
  // server the new address, as any packet would after a NAT's rebinding.
  if (end_->options.migration == Migration::active &&
      ngtcp2_conn_initiate_immediate_migration(conn_.get(), &path.get(), stamp(now)) == 0) {
    route_ = moved;
  } else {
    backlog_.add_probe();
  }
}

void Connection::fail(Time now, int error, Outbox& out) {
  if (error == NGTCP2_ERR_IDLE_CLOSE || error == NGTCP2_ERR_HANDSHAKE_TIMEOUT ||
      error == NGTCP2_ERR_NO_VIABLE_PATH) {
    if (ngtcp2_conn_get_handshake_completed(conn_.get()) == 0)
      ++end_->statistics.handshake_timeouts;
    ending_ = Notice::Kind::timed_out;
  } else if (error == NGTCP2_ERR_DRAINING || !has_heard_) {
    ending_ = Notice::Kind::closed;
  } else {
    ++end_->statistics.protocol_errors;
    close(now, error, out);
  }
}

void Connection::close(Time now, int error, Outbox& out) {
  ending_ = Notice::Kind::closed;
  ngtcp2_ccerr reason;
  ngtcp2_ccerr_default(&reason);
  if (error != 0) ngtcp2_ccerr_set_liberr(&reason, error, nullptr, 0);
  std::array<std::uint8_t, least_mtu> buffer{};
  Path path(route_);
  const ngtcp2_ssize size = ngtcp2_conn_write_connection_close(
      conn_.get(), &path.get(), nullptr, buffer.data(), buffer.size(), &reason, stamp(now));
  if (size <= 0) return;
  out.write({buffer.data(), static_cast<std::size_t>(size)});
  out.post({end_->placement.route.from, path.remote()});
}

}  // namespace squall::sim::quic
