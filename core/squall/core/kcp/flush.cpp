#include "squall/core/kcp/kcp.hpp"

namespace squall::kcp {

void Kcp::flush(const Output& output) {
  if (!updated_) return;
  Packer packer(output, mtu_,
                {.conv = conv_,
                 .window = static_cast<std::uint16_t>(receiving_.room()),
                 .expected = receiving_.expected()});
  flush_control(packer);
  flush_data(packer);
  packer.finish();
  if (congestion_.segments == 0) congestion_.set(1, mss());
}

void Kcp::flush_control(Packer& packer) {
  packer.header.kind = SegmentKind::ack;
  for (const Ack& ack : acks_owed_) {
    packer.header.number = ack.number;
    packer.header.timestamp = ack.timestamp;
    packer.add();
  }
  acks_owed_.clear();

  run_probe_timer();
  packer.header.kind = SegmentKind::window_question;
  if (std::exchange(owes_question_, false)) packer.add();
  packer.header.kind = SegmentKind::window_answer;
  if (std::exchange(owes_answer_, false)) packer.add();
}

void Kcp::run_probe_timer() {
  if (peer_window_ > 0) {
    probe_wait_ = 0;
  } else if (probe_wait_ == 0) {
    probe_wait_ = version_ == Version::v2_1_1 ? 5000 : 7000;
    probe_due_ = now_ + probe_wait_;
  } else if (wrapped_difference(now_, probe_due_) >= 0) {
    probe_wait_ = std::min(probe_wait_ + probe_wait_ / 2, 120000U);
    probe_due_ = now_ + probe_wait_;
    owes_question_ = true;
  }
}

std::uint32_t Kcp::send_limit() const {
  const std::uint32_t limit = std::min(send_window_, peer_window_);
  return congestion_control_ ? std::min(limit, congestion_.segments) : limit;
}

void Kcp::flush_data(Packer& packer) {
  const std::uint32_t limit = send_limit();
  const std::uint32_t cwnd_before = congestion_.segments;
  const std::uint64_t timeouts_before = timeouts_;
  const std::uint64_t fast_resends_before = fast_resends_;
  sending_.admit(limit);

  packer.header.kind = SegmentKind::data;
  packer.header.timestamp = now_;
  fast_resend_pending_ = false;
  std::int32_t soonest = INT32_MAX;
  for (std::uint32_t offset = 0; offset < sending_.span(); ++offset) {
    OutSegment& segment = sending_[offset];
    if (segment.released) continue;
    if (const Resend resend = rearm(segment); resend != Resend::no || segment.transmissions == 0) {
      segment.sent_at = now_;
      if (++segment.transmissions >= dead_link_) dead_ = true;
      packer.header.number = sending_.oldest() + offset;
      packer.header.fragments_left = segment.fragments_left;
      packer.add(sending_.body(segment), resend);
      fast_resend_pending_ = fast_resend_pending_ || wants_fast_resend(segment);
    }
    soonest = std::min(soonest, wrapped_difference(segment.due, now_));
  }
  earliest_due_ = now_ + static_cast<std::uint32_t>(soonest);

  if (fast_resends_ != fast_resends_before) {
    congestion_.after_fast_resend(sending_.span(), fast_threshold_, mss());
  }
  if (timeouts_ != timeouts_before) {
    congestion_.after_timeout(version_ == Version::v2_1_1 ? cwnd_before : limit, mss());
  }
}

/// Sets the timer of a segment that is to go out now, and says why if it went out before.
Resend Kcp::rearm(OutSegment& segment) {
  if (segment.transmissions == 0) {
    segment.first_sent_at = now_;
    segment.rto = rtt_.rto;
    segment.due = now_ + segment.rto + (nodelay_ == 0 ? rtt_.rto / 8 : 0);
    return Resend::no;
  }
  if (wrapped_difference(now_, segment.due) >= 0) {
    if (nodelay_ == 0) {
      segment.rto += std::max(segment.rto, rtt_.rto);
    } else {
      segment.rto += (nodelay_ == 1 ? segment.rto : rtt_.rto) / 2;
    }
    segment.due = now_ + segment.rto;
    ++timeouts_;
    return Resend::timeout;
  }
  if (!wants_fast_resend(segment)) return Resend::no;
  segment.skips = 0;
  segment.due = now_ + segment.rto;
  ++fast_resends_;
  return Resend::fast;
}

bool Kcp::wants_fast_resend(const OutSegment& segment) const {
  return segment.skips >= fast_threshold_ && fast_threshold_ > 0 &&
         (fast_limit_ <= 0 || segment.transmissions <= static_cast<std::uint32_t>(fast_limit_));
}

}  // namespace squall::kcp
