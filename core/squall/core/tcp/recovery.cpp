#include "squall/core/tcp/tcp_transport.hpp"

namespace squall::tcp {

void TcpTransport::take_ack(Time now, const Segment& segment) {
  const std::int64_t ack = unwrap(segment.ack, acknowledged_);
  if (ack < acknowledged_ || (ack == acknowledged_ && segment.sack_count == 0)) return;
  const bool advanced = ack > acknowledged_;
  const bool duplicate_reported =
      segment.sack_count > 0 && unwrap(segment.sacks[0].end, ack) <= ack;

  Progress progress;
  board_.acknowledge(now, ack, progress);
  for (std::size_t i = 0; i < segment.sack_count; ++i) {
    board_.sack(now, unwrap(segment.sacks[i].begin, ack), unwrap(segment.sacks[i].end, ack),
                progress);
  }
  stream_.drop_front(static_cast<std::size_t>(ack - acknowledged_));
  acknowledged_ = ack;
  sample_rtt(now, segment, progress, advanced);
  adapt_to_reordering(now, segment, progress);
  finish_probe(segment, advanced, duplicate_reported);
  review_recovery(segment, progress, advanced);

  if (advanced) arm_timer(now, Restart::after_ack);
  const std::uint32_t lost_before = board_.lost() - board_.resends_out();
  if (progress.delivered > 0 && !board_.empty()) detect_losses(now);
  if (state_ == State::recovery) {
    reduce_window(progress.delivered,
                  advanced && board_.lost() - board_.resends_out() == lost_before);
  } else if (advanced && (window_limited_ || (congestion_.window < congestion_.threshold &&
                                              congestion_.window < 2 * peak_in_round_))) {
    congestion_.grow(now, progress.delivered, board_.min_rtt() == never ? 0ns : board_.min_rtt());
    window_stamp_ = now;
  }
}

void TcpTransport::sample_rtt(Time now, const Segment& segment, const Progress& progress,
                              bool advanced) {
  Time sent = progress.acked_resend ? progress.first_sacked
                                    : std::min(progress.first_original, progress.first_sacked);
  if (sent == never && advanced) {
    const auto age = wrapped_difference(static_cast<std::uint32_t>(now / 1ms), segment.echo);
    sent = now - std::max(age, 1) * 1ms;
  }
  if (sent == never) return;
  rtt_.sample(now - sent, acknowledged_, sent_);
  rto_ = rtt_.rto();
  if (congestion_.window < congestion_.threshold && progress.first_original != never &&
      hystart_.finds_path_full(
          {now, now - progress.last_sent, board_.min_rtt(), acknowledged_, sent_},
          congestion_.window))
    congestion_.threshold = congestion_.window;
}

void TcpTransport::adapt_to_reordering(Time now, const Segment& segment, const Progress& progress) {
  const auto place = [&](std::uint32_t wrapped) { return unwrap(wrapped, acknowledged_); };
  const auto& [first, second, third] = segment.sacks;
  // RFC 2883: a DSACK is a first block that lies below the ACK, or within the second.
  if (segment.sack_count > 0 &&
      (place(first.end) <= acknowledged_ ||
       (segment.sack_count > 1 && place(first.begin) >= place(second.begin) &&
        place(first.end) <= place(second.end)))) {
    reordering_.take_duplicate(board_.has_seen_reordering() && probe_end_ != place(first.end));
  }
  if (progress.delivered > 0) reordering_.adapt(now, progress.last_sent);
}

/// A probe that repaired a loss costs the window what the loss would have.
void TcpTransport::finish_probe(const Segment& segment, bool advanced, bool duplicate_reported) {
  if (!probe_end_ || acknowledged_ < *probe_end_) return;
  if (probe_resent_ && !duplicate_reported) {
    if (acknowledged_ == *probe_end_ && (advanced || !segment.data.empty())) return;
    if (acknowledged_ > *probe_end_) {
      congestion_.on_loss();
      congestion_.window = congestion_.threshold;
    }
  }
  probe_end_.reset();
}

void TcpTransport::review_recovery(const Segment& segment, const Progress& progress,
                                   bool advanced) {
  if (state_ == State::open) return;
  const bool recovered = acknowledged_ >= board_.mark;
  const bool echo_predates_resend =
      !first_resend_stamp_ || wrapped_difference(segment.echo, *first_resend_stamp_) < 0;
  const bool spurious =
      (advanced && echo_predates_resend && (recovered || state_ == State::loss)) ||
      (state_ == State::loss && frto_ && progress.original_before_mark);
  frto_waits_ = false;
  if (spurious) {
    congestion_.window = std::max(congestion_.window, prior_window_);
    congestion_.threshold = std::max(congestion_.threshold, prior_threshold_);
    board_.unmark_losses();
  } else if (recovered) {
    if (state_ == State::recovery) congestion_.window = congestion_.threshold;
    reordering_.count_recovery();
  } else {
    // The hole was filled by the original, after segments that were sent later.
    if (advanced && echo_predates_resend && first_resend_stamp_) board_.note_reordering();
    if (state_ == State::loss && frto_) {
      frto_waits_ = advanced && sent_ == board_.mark && unsent() > 0;
      frto_ = frto_waits_ || (!advanced && sent_ == board_.mark);
    }
    return;
  }
  state_ = State::open;
  frto_ = false;
}

Duration TcpTransport::reorder_window() const {
  if (!board_.has_seen_reordering() && (state_ != State::open || board_.sacked() >= 3)) return 0ns;
  return reordering_.width(board_.min_rtt(), rtt_.smoothed());
}

void TcpTransport::detect_losses(Time now) {
  if (const Time again = board_.detect_losses(now, reorder_window()); again != never) {
    set_timer(Timer::reorder, now, again - now + 2ms);
  }
  if (state_ == State::open && board_.lost() > 0) {
    begin_reduction();
    state_ = State::recovery;
    if (timer_ == Timer::probe) arm_timer(now, Restart::timeout_only);
  }
}

void TcpTransport::begin_reduction() {
  prior_window_ = congestion_.window;
  prior_threshold_ = std::max(congestion_.threshold, congestion_.window * 3 / 4);
  congestion_.on_loss();
  board_.mark = sent_;
  probe_end_.reset();
  first_resend_stamp_.reset();
  reduction_delivered_ = reduction_sent_ = 0;
}

/// Proportional rate reduction, RFC 6937.
void TcpTransport::reduce_window(std::uint32_t delivered, bool safe_progress) {
  if (delivered == 0) return;
  reduction_delivered_ += delivered;
  const std::int64_t threshold = congestion_.threshold;
  const std::int64_t room = threshold - board_.in_flight();
  std::int64_t allowed = 0;
  if (room < 0) {
    allowed =
        (threshold * reduction_delivered_ + prior_window_ - 1) / prior_window_ - reduction_sent_;
  } else {
    const std::int64_t owed = std::int64_t{reduction_delivered_} - reduction_sent_;
    allowed = std::min(room, std::max<std::int64_t>(owed, delivered) + (safe_progress ? 1 : 0));
  }
  allowed = std::max<std::int64_t>(allowed, reduction_sent_ == 0 ? 1 : 0);
  congestion_.window = std::max(board_.in_flight() + static_cast<std::uint32_t>(allowed), 1U);
}

void TcpTransport::on_timeout(Time now) {
  ++timeouts_;
  board_.mark_lost_on_timeout(now, reorder_window());
  frto_ = state_ != State::recovery;
  frto_waits_ = false;
  if (state_ == State::open) begin_reduction();
  congestion_.forget();
  congestion_.window = board_.in_flight() + 1;
  board_.mark = sent_;
  state_ = State::loss;
  rto_ = std::min(2 * rto_, rto_ceiling);
}

void TcpTransport::on_probe_timer(Time now, Outbox& out) {
  if (!probe_end_) {
    ++probes_;
    probe_resent_ = !send_new(now, out, true);
    if (probe_resent_) resend(now, board_.size() - 1, Resend::probe, out);
    probe_end_ = sent_;
  }
  set_timer(Timer::timeout, now, rto_);
}

}  // namespace squall::tcp
