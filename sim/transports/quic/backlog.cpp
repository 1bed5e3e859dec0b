#include "squall/sim/transports/quic/backlog.hpp"

#include "squall/sim/transports/quic/packet.hpp"

namespace squall::sim::quic {
namespace {

constexpr std::size_t probe_stream = 0;

std::size_t largest_datagram(ngtcp2_conn* conn) {
  return ngtcp2_conn_get_path_max_tx_udp_payload_size(conn) - datagram_overhead;
}

std::int64_t own_id(ngtcp2_conn* conn, std::size_t stream) {
  return stream_id(stream, ngtcp2_conn_is_server(conn) != 0);
}

}  // namespace

Backlog::Backlog(const Options& options, Statistics& statistics)
    : options_(&options), statistics_(&statistics), streams_(1 + std::max(options.channels, 1U)) {}

bool Backlog::add(ngtcp2_conn* conn, const Message& message) {
  const std::size_t channel = std::clamp<std::size_t>(message.channel, 1, streams_.size() - 1);
  if (message.reliability != Reliability::unreliable) {
    SendStream& stream = streams_[channel].bytes;
    if (!stream.has_unsent()) turns_.push_back(channel);
    stream.append(Varint(message.bytes.size()).bytes());
    stream.append(message.bytes);
    return true;
  }
  const Varint number(channel);
  const Bytes prefix = options_->channels > 1 ? number.bytes() : Bytes();
  if (prefix.size() + message.bytes.size() > largest_datagram(conn)) {
    ++statistics_->datagrams_too_large;
    return false;
  }
  if (datagrams_.size() == options_->datagram_queue) {
    datagrams_.pop_front();
    ++statistics_->datagrams_displaced;
  }
  Buffer& datagram = datagrams_.extend();
  datagram.assign(prefix.begin(), prefix.end());
  append(datagram, message.bytes);
  return true;
}

bool Backlog::add_probe() {
  SendStream& stream = streams_[probe_stream].bytes;
  if (stream.has_unsent()) return false;
  stream.append(Varint(0).bytes());
  return true;
}

void Backlog::acknowledged(std::int64_t id, std::uint64_t below) {
  streams_[stream_with(static_cast<std::uint64_t>(id))].bytes.acknowledged_below(below);
}

ngtcp2_ssize Backlog::write(ngtcp2_conn* conn, ngtcp2_path& path, MutableBytes to,
                            ngtcp2_tstamp now) {
  if (opened_ == 0 && ngtcp2_conn_get_handshake_completed(conn) == 0)
    return ngtcp2_conn_write_pkt(conn, &path, nullptr, to.data(), to.size(), now);
  for (std::int64_t id = 0; opened_ < streams_.size(); ++opened_) {
    if (const int error = ngtcp2_conn_open_uni_stream(conn, &id, nullptr)) return error;
  }
  // A new path starts again from the least MTU.
  for (; has_datagrams() && datagrams_.front().size() > largest_datagram(conn);
       datagrams_.pop_front())
    ++statistics_->datagrams_too_large;

  const Target target{conn, &path, to, now};
  ngtcp2_ssize size = NGTCP2_ERR_WRITE_MORE;
  while (size == NGTCP2_ERR_WRITE_MORE) size = write_frame(target);
  return size;
}

ngtcp2_ssize Backlog::write_frame(const Target& target) {
  const bool owes_probe = streams_[probe_stream].bytes.has_unsent();
  if (owes_probe && has_credit(target.conn, probe_stream))
    return write_stream(target, probe_stream);
  // While flow control holds a probe back, DATAGRAMs would take the room that it needs.
  const bool may_send_datagram = has_datagrams() && !owes_probe;
  if (may_send_datagram && !options_->streams_go_first) return write_datagram(target);
  for (std::size_t left = turns_.size(); left > 0; --left) {
    const std::size_t stream = turns_.front();
    const bool may_send = has_credit(target.conn, stream);
    const ngtcp2_ssize size = may_send ? write_stream(target, stream) : 0;
    // A stream that the congestion window or pacing held back keeps its turn.
    if (may_send && size == 0) return 0;
    turns_.pop_front();
    if (streams_[stream].bytes.has_unsent()) turns_.push_back(stream);
    if (may_send) return size;
  }
  if (may_send_datagram) return write_datagram(target);
  return ngtcp2_conn_write_pkt(target.conn, target.path, nullptr, target.bytes.data(),
                               target.bytes.size(), target.now);
}

ngtcp2_ssize Backlog::write_datagram(const Target& target) {
  const ngtcp2_vec content{datagrams_.front().data(), datagrams_.front().size()};
  int is_taken = 0;
  const ngtcp2_ssize size = ngtcp2_conn_writev_datagram(
      target.conn, target.path, nullptr, target.bytes.data(), target.bytes.size(), &is_taken,
      NGTCP2_WRITE_DATAGRAM_FLAG_MORE, 0, &content, content.len > 0 ? 1 : 0, target.now);
  if (is_taken != 0) datagrams_.pop_front();
  return size;
}

ngtcp2_ssize Backlog::write_stream(const Target& target, std::size_t stream) {
  SendStream& bytes = streams_[stream].bytes;
  SendStream::Pieces pieces;
  const std::size_t count = bytes.peek(pieces);
  ngtcp2_ssize taken = 0;
  const ngtcp2_ssize size = ngtcp2_conn_writev_stream(
      target.conn, target.path, nullptr, target.bytes.data(), target.bytes.size(), &taken,
      NGTCP2_WRITE_STREAM_FLAG_MORE, own_id(target.conn, stream), pieces.data(), count, target.now);
  if (taken > 0) bytes.sent(static_cast<std::size_t>(taken));
  return size;
}

bool Backlog::has_credit(ngtcp2_conn* conn, std::size_t stream) {
  const bool is_blocked = ngtcp2_conn_get_max_data_left(conn) == 0 ||
                          ngtcp2_conn_get_max_stream_data_left(conn, own_id(conn, stream)) == 0;
  if (is_blocked && !streams_[stream].is_blocked) ++statistics_->flow_control_waits;
  streams_[stream].is_blocked = is_blocked;
  return !is_blocked;
}

}  // namespace squall::sim::quic
