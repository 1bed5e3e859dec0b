#pragma once

#include <memory>

#include "squall/sim/base/random.hpp"
#include "squall/sim/transports/quic/backlog.hpp"
#include "squall/sim/transports/quic/handshake.hpp"
#include "squall/sim/transports/quic/probe_watch.hpp"
#include "squall/sim/transports/quic/receiver.hpp"
#include "squall/sim/transports/quic/sent_data.hpp"

namespace squall::sim::quic {

/// One `ngtcp2_conn`, and all that it calls back. Once it has an `ending`, it is only destroyed.
class Connection {
 public:
  /// What outlives it.
  struct End {
    Options options;
    Placement placement;
    Statistics statistics{};
  };

  /// A client's.
  Connection(End& end, std::uint32_t session, Time now);
  /// A server's, for a client's first packet, which it must then `read`.
  Connection(End& end, std::uint32_t session, Time now, Address client, const ngtcp2_pkt_hd& first);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() = default;

  [[nodiscard]] bool queue(const Message& message) { return backlog_.add(conn_.get(), message); }
  void read(Time now, Address from, Bytes datagram, Outbox& out);
  /// Runs the timers that are due, and sends all that may go.
  void service(Time now, Outbox& out);
  /// Tells a client that it has a new address.
  void migrate(Time now);
  void close(Time now, Outbox& out) { close(now, 0, out); }

  /// When to `service` it next. That is always after the last time.
  [[nodiscard]] Time due() const { return due_; }
  [[nodiscard]] std::optional<Notice::Kind> ending() const { return ending_; }
  [[nodiscard]] bool has_heard() const { return has_heard_; }

 private:
  friend struct Callbacks;
  Connection(End& end, std::uint32_t session);

  void create(Time now, Address remote, const ngtcp2_pkt_hd* first);
  ngtcp2_cid draw_id();
  void draw(MutableBytes bytes);
  [[nodiscard]] std::uint64_t in_flight() const;
  [[nodiscard]] Duration probe_timeout() const;
  void expire(Time now, Outbox& out);
  void write(Time now, Outbox& out, bool may_probe);
  [[nodiscard]] bool is_deadlocked(Time now);
  void fail(Time now, int error, Outbox& out);
  void close(Time now, int error, Outbox& out);

  End* end_;
  std::uint32_t session_;
  Random random_;
  Route route_;  ///< As ngtcp2 knows it. A client's own address only has to change when it moves.
  Handshake handshake_;
  Backlog backlog_;
  Receiver receiver_;
  SentData sent_;
  ProbeWatch probes_;
  Outbox* reading_into_ = nullptr;
  Time due_ = 0ns;
  std::optional<Notice::Kind> ending_;
  bool has_heard_ = false;  ///< A packet with a sound tag.
  bool was_deadlocked_ = false;
  std::unique_ptr<ngtcp2_conn, void (*)(ngtcp2_conn*)> conn_{nullptr, ngtcp2_conn_del};
};

}  // namespace squall::sim::quic
