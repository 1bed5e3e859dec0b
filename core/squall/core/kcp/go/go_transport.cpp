#include "squall/core/kcp/go/go_transport.hpp"

namespace squall::kcp::go {
namespace {

Options behind_shard_header(Options options) {
  options.mtu -= static_cast<int>(Shard::overhead);
  return options;
}

}  // namespace

GoTransport::GoTransport(const Options& options, const std::optional<Shards>& fec,
                         const Placement& placement)
    : options_(options),
      route_(placement.route),
      machine_(fec ? behind_shard_header(options) : options) {
  if (fec) fec_ = Fec{ShardWriter(*fec, options.first_sequence), ShardReader(*fec)};
}

SendResult GoTransport::send(Time now, const Message& message, Outbox& out) {
  if (message.bytes.empty()) return SendResult::refused;
  skip_idle_updates(now);
  blocked_sizes_.push_back(message.bytes.size());
  blocked_bytes_.append(message.bytes);
  finish(now, out);
  peak_send_queue_ =
      std::max<std::uint64_t>(peak_send_queue_, machine_.waiting() + blocked_sizes_.size());
  return SendResult::accepted;
}

void GoTransport::receive(Time now, const Route& /*route*/, Bytes datagram, Outbox& out) {
  skip_idle_updates(now);
  const auto shard = Shard::read(datagram);
  if (!shard || shard->kind == Shard::Kind::data)
    input(now, segments_in(datagram), Origin::wire, out);
  if (shard && fec_) {
    for (const Bytes rebuilt : fec_->reader.take(now, *shard))
      input(now, rebuilt, Origin::parity, out);
  }
  // kcp-go wakes the reader and then the writer, and Go runs the last one woken first.
  finish(now, out);
  while (const auto bytes = machine_.receive()) out.deliver(*bytes);
}

void GoTransport::tick(Time now, Outbox& out) {
  skip_idle_updates(now);
  if (now < next_update_) return;
  next_update_ = now + machine_.flush(clock(now), output(out)) * 1ms;
  finish(now, out);
}

void GoTransport::command(Time now, const Command& command, Outbox& out) {
  if (command.kind != Command::Kind::retune) return;
  skip_idle_updates(now);
  machine_.retune(command.retuning);
  finish(now, out);
}

Promises GoTransport::promises() const {
  Promises promises = promises_of(options_);
  promises.byte_stream = true;
  return promises;
}

Counters GoTransport::counters() const {
  Counters counters = machine_.counters();
  counters.push_back({"bad_datagrams", bad_datagrams_});
  counters.push_back({"peak_send_queue", peak_send_queue_});
  if (fec_) {
    counters.push_back({"fec_parity", fec_->writer.parity_sent()});
    counters.push_back({"fec_recovered", fec_->reader.recovered()});
    counters.push_back({"fec_misfits", fec_->reader.misfits()});
  }
  return counters;
}

void GoTransport::skip_idle_updates(Time now) {
  if (now < next_update_ || !machine_.is_idle()) return;
  const Duration interval = machine_.interval() * 1ms;
  next_update_ += ((now - next_update_) / interval + 1) * interval;
}

void GoTransport::input(Time now, Bytes segments, Origin origin, Outbox& out) {
  if (machine_.input(clock(now), segments, origin, output(out)) != InputResult::ok)
    ++bad_datagrams_;
}

void GoTransport::write(Time now, Bytes bytes, Outbox& out) {
  machine_.queue(bytes);
  if (options_.flush_on_send || machine_.is_full()) machine_.flush(clock(now), output(out));
}

/// Lets waiting writes go on, and puts all that the machine has sent under FEC.
void GoTransport::finish(Time now, Outbox& out) {
  for (; !blocked_sizes_.empty() && !machine_.is_full(); blocked_sizes_.pop_front()) {
    write(now, blocked_bytes_.view(0, blocked_sizes_.front()), out);
    blocked_bytes_.drop_front(blocked_sizes_.front());
  }
  if (!fec_) return;
  for (const auto& datagram : fec_->plain.datagrams())
    fec_->writer.write(route_, fec_->plain.bytes(datagram), datagram.resend, out);
  fec_->plain.clear();
}

}  // namespace squall::kcp::go
