#include "squall/core/tcp/tcp_transport.hpp"

namespace squall::tcp {

SendResult TcpTransport::send(Time now, const Message& message, Outbox& out) {
  if (board_.empty() && unsent() == 0) restart_after_idle(now);
  stream_.append(message.bytes);
  peak_send_bytes_ = std::max<std::uint64_t>(peak_send_bytes_, stream_.size());
  push(now, out);
  return SendResult::accepted;
}

void TcpTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  const auto segment = decode(datagram);
  if (!segment || !has_valid_checksum(datagram, route) ||
      unwrap(segment->ack, acknowledged_) > sent_) {
    ++bad_datagrams_;
    return;
  }
  take_ack(now, *segment);
  receiver_.take(now, *segment, out);
  push(now, out);
}

void TcpTransport::tick(Time now, Outbox& out) {
  if (now < next_wake()) return;
  if (now >= timer_due_) {
    timer_due_ = never;
    if (timer_ == Timer::probe) {
      on_probe_timer(now, out);
    } else if (timer_ == Timer::timeout) {
      on_timeout(now);
      resend(now, 0, Resend::timeout, out);
    } else {
      const State before = state_;
      detect_losses(now);
      if (state_ != before) reduce_window(1, false);
    }
    if (timer_due_ == never) arm_timer(now, Restart::timeout_only);
  }
  push(now, out);
}

void TcpTransport::push(Time now, Outbox& out) {
  const auto has_room = [&] { return board_.in_flight() < congestion_.window; };
  for (std::size_t index = 0; !frto_waits_ && has_room();) {
    index = board_.next_to_resend(index);
    if (index == board_.size()) break;
    resend(now, index, state_ == State::loss ? Resend::timeout : Resend::fast, out);
    if (index == 0 && timer_ != Timer::reorder) set_timer(Timer::timeout, now, rto_);
  }

  bool sent_any = false;
  while (has_room() && send_new(now, out, false)) sent_any = true;
  if (sent_any || (unsent() > 0 && !has_room())) validate_window(now, !has_room());
  if (sent_any) arm_timer(now, Restart::after_send);
  if (receiver_.ack_due() <= now) transmit(now, sent_, sent_, Resend::no, out);
}

bool TcpTransport::send_new(Time now, Outbox& out, bool force) {
  const auto full = static_cast<std::int64_t>(mss());
  const std::int64_t size = std::min({unsent(), full, acknowledged_ + Receiver::window - sent_});
  if (size <= 0) return false;
  if (size < full) {
    if (options_.nagle && !force && last_small_end_ > acknowledged_) return false;
    last_small_end_ = sent_ + size;
  }
  if (board_.in_flight() == 0) congestion_.skip_idle(now, now - last_sent_);
  board_.add(sent_, sent_ + size, now);
  sent_ += size;
  transmit(now, sent_ - size, sent_, Resend::no, out);
  return true;
}

void TcpTransport::resend(Time now, std::size_t index, Resend why, Outbox& out) {
  const Sent& segment = board_.resend(index, mss(), now);
  if (!first_resend_stamp_) first_resend_stamp_ = static_cast<std::uint32_t>(now / 1ms);
  reordering_.count_resend();
  if (why == Resend::fast) ++fast_resends_;
  transmit(now, segment.begin, segment.end, why, out);
}

void TcpTransport::transmit(Time now, std::int64_t begin, std::int64_t end, Resend why,
                            Outbox& out) {
  Segment segment{.sequence = static_cast<std::uint32_t>(begin),
                  .timestamp = static_cast<std::uint32_t>(now / 1ms),
                  .data = stream_.view(static_cast<std::size_t>(begin - acknowledged_),
                                       static_cast<std::size_t>(end - begin))};
  segment.more_follows = segment.data.size() >= mss() && end < sent_ + unsent();
  receiver_.acknowledge(now, segment);
  while (header_size + segment.options_size() + segment.data.size() > options_.mtu)
    --segment.sack_count;
  if (end > begin) {
    last_sent_ = now;
    ++reduction_sent_;
  }
  encode(segment, route_, out);
  out.post(route_, why);
}

std::size_t TcpTransport::mss() const {
  return options_.mtu - header_size - (receiver_.has_sacks() ? 4 + 8 * max_sack_blocks : 0);
}

void TcpTransport::restart_after_idle(Time now) {
  Duration idle = now - last_sent_;
  if (idle <= rto_) return;
  const std::uint32_t least = std::min(Cubic::initial_window, congestion_.window);
  congestion_.threshold = std::max(congestion_.threshold, congestion_.window * 3 / 4);
  for (; idle > rto_ && congestion_.window > least; idle -= rto_) congestion_.window /= 2;
  congestion_.window = std::max(congestion_.window, least);
  window_stamp_ = now;
  window_used_ = 0;
}

/// RFC 2861: a window grows only while it is used, and decays while it is not.
void TcpTransport::validate_window(Time now, bool limited) {
  const auto out = static_cast<std::uint32_t>(board_.size());
  if (acknowledged_ >= round_end_ || limited || (!window_limited_ && out > peak_in_round_)) {
    window_limited_ = limited;
    peak_in_round_ = out;
    round_end_ = sent_;
  }
  window_used_ = std::max(window_used_, out);
  if (!window_limited_ &&
      (congestion_.window >= congestion_.threshold || congestion_.window >= 2 * peak_in_round_)) {
    if (now - window_stamp_ < rto_) return;
    const std::uint32_t used = std::max(window_used_, Cubic::initial_window);
    if (state_ == State::open && used < congestion_.window) {
      congestion_.threshold = std::max(congestion_.threshold, congestion_.window * 3 / 4);
      congestion_.window = (congestion_.window + used) / 2;
    }
  }
  window_stamp_ = now;
  window_used_ = 0;
}

void TcpTransport::arm_timer(Time now, Restart restart) {
  if (board_.empty()) {
    timer_due_ = never;
    return;
  }
  // The timeout runs from the oldest segment only when it takes over from another timer.
  const Duration left = std::max(board_[0].at + rto_ - now, 1ns);
  const bool takes_over = timer_ != Timer::timeout;
  if (restart != Restart::timeout_only && state_ == State::open && board_.sacked() == 0) {
    // A lone segment may be waiting for a delayed ACK.
    const Duration wait =
        rtt_.smoothed() == 0ns ? 1s : 2 * rtt_.smoothed() + (board_.size() == 1 ? rto_floor : 2ms);
    set_timer(Timer::probe, now, std::min(wait, restart == Restart::after_ack ? rto_ : left));
  } else if (restart != Restart::after_send || timer_ == Timer::probe || timer_due_ == never) {
    set_timer(Timer::timeout, now, takes_over ? left : rto_);
  }
}

/// The kernel's timer wheel has 64 slots on each level, each level eight times as coarse.
void TcpTransport::set_timer(Timer timer, Time now, Duration wait) {
  wait = round_up(wait, jiffy);
  Duration slot = jiffy;
  while (wait >= 63 * slot) slot *= 8;
  timer_ = timer;
  timer_due_ = round_up(now + wait, slot);
}

Promises TcpTransport::promises() const {
  return {.mtu = options_.mtu,
          .byte_stream = true,
          .detects_damage = true,
          .patience = 4 * rto_ceiling};
}

Counters TcpTransport::counters() const {
  return {{"timeout_resends", timeouts_},
          {"fast_resends", fast_resends_},
          {"tail_probes", probes_},
          {"bad_datagrams", bad_datagrams_},
          {"peak_send_bytes", peak_send_bytes_}};
}

}  // namespace squall::tcp
