#pragma once

#include "squall/sim/transports/quic/send_stream.hpp"
#include "squall/sim/transports/quic/statistics.hpp"

namespace squall::sim::quic {

/// The messages of one connection that ngtcp2 has yet to take, or may still need. DATAGRAMs go
/// first, or else last, and the streams take turns, a packet each.
class Backlog {
 public:
  Backlog(const Options& options, Statistics& statistics);

  /// False if it is unreliable, and too large for one packet.
  [[nodiscard]] bool add(ngtcp2_conn* conn, const Message& message);
  /// Puts a byte on the probe stream, ahead of any DATAGRAM. False if one already waits.
  bool add_probe();
  void acknowledged(std::int64_t id, std::uint64_t below);
  [[nodiscard]] bool has_datagrams() const { return !datagrams_.empty(); }

  /// Has ngtcp2 write one datagram. Returns its size, 0 if none may go now, or ngtcp2's error.
  ngtcp2_ssize write(ngtcp2_conn* conn, ngtcp2_path& path, MutableBytes to, ngtcp2_tstamp now);

 private:
  struct Target {
    ngtcp2_conn* conn;
    ngtcp2_path* path;
    MutableBytes bytes;
    ngtcp2_tstamp now;
  };
  struct Stream {
    SendStream bytes;
    bool is_blocked = false;
  };

  ngtcp2_ssize write_frame(const Target& target);
  ngtcp2_ssize write_datagram(const Target& target);
  ngtcp2_ssize write_stream(const Target& target, std::size_t stream);
  bool has_credit(ngtcp2_conn* conn, std::size_t stream);

  const Options* options_;
  Statistics* statistics_;
  Ring<Buffer> datagrams_;
  std::vector<Stream> streams_;
  Ring<std::size_t> turns_;  ///< The channels' streams that have unsent bytes.
  std::size_t opened_ = 0;
};

}  // namespace squall::sim::quic
