#include <utility>

#include "squall/core/kcp/go/machine.hpp"

namespace squall::kcp::go {

std::uint32_t Machine::flush(std::uint32_t now, const Output& output) {
  Packer packer = pack_acks(output);
  pack_probes(now, packer);
  const std::uint32_t wait = pack_data(now, packer);
  packer.finish();
  return wait;
}

/// Those that `expected` already covers are left out, except the last, which times the round trip.
Packer Machine::pack_acks(const Output& output) {
  Packer packer(output, mtu_,
                {.conv = conv_,
                 .kind = SegmentKind::ack,
                 .window = static_cast<std::uint16_t>(receiving_.room()),
                 .expected = receiving_.expected()});
  for (const Ack& ack : acks_owed_) {
    if (wrapped_difference(ack.number, receiving_.expected()) < 0 && &ack != &acks_owed_.back())
      continue;
    packer.header.number = ack.number;
    packer.header.timestamp = ack.timestamp;
    packer.add();
  }
  acks_owed_.clear();
  return packer;
}

void Machine::pack_probes(std::uint32_t now, Packer& packer) {
  if (peer_window_ > 0) {
    probe_wait_ = 0;
  } else if (probe_wait_ == 0) {
    probe_wait_ = 7000;
    probe_due_ = now + probe_wait_;
  } else if (wrapped_difference(now, probe_due_) >= 0) {
    probe_wait_ = std::min(probe_wait_ + probe_wait_ / 2, 120000U);
    probe_due_ = now + probe_wait_;
    packer.header.kind = SegmentKind::window_question;
    packer.add();
  }
  packer.header.kind = SegmentKind::window_answer;
  if (std::exchange(owes_answer_, false)) packer.add();
}

std::uint32_t Machine::pack_data(std::uint32_t now, Packer& packer) {
  const std::uint32_t limit = std::min(
      {send_window_, peer_window_, congestion_control_ ? congestion_.segments : UINT32_MAX});
  const std::uint32_t span_before = sending_.span();
  sending_.admit(limit);

  packer.header.kind = SegmentKind::data;
  packer.header.timestamp = now;
  std::uint32_t wait = interval_;
  bool was_skipped = false;
  bool has_timed_out = false;
  for (std::uint32_t offset = 0; offset < sending_.span(); ++offset) {
    OutSegment& segment = sending_[offset];
    if (segment.acknowledged) continue;
    if (const auto resend = rearm(now, segment, sending_.span() > span_before)) {
      segment.sent_at = now;
      segment.due = now + segment.rto;
      segment.skips = 0;
      ++segment.transmissions;
      packer.header.number = sending_.oldest() + offset;
      packer.add(sending_.body(segment), *resend);
      was_skipped = was_skipped || resend == Resend::fast;
      has_timed_out = has_timed_out || resend == Resend::timeout;
    }
    wait = std::min(wait, segment.due - now);
  }

  // With fast resend off, the threshold wraps round to take one from the window, as in kcp-go.
  if (congestion_control_ && was_skipped)
    congestion_.after_fast_resend(sending_.span(), fast_threshold_, mss());
  if (congestion_control_ && has_timed_out) congestion_.after_timeout(limit, mss());
  return wait;
}

/// If the segment is to go out now, sets its timeout and says whether and why it went out before.
std::optional<Resend> Machine::rearm(std::uint32_t now, OutSegment& segment, bool has_new_data) {
  if (segment.transmissions == 0) {
    segment.rto = round_trips_.rto;
    return Resend::no;
  }
  const bool is_fast = segment.skips >= fast_threshold_;
  // With no new data, no more ACKs may come, so one is enough.
  if (is_fast || (segment.skips > 0 && !has_new_data)) {
    segment.rto = round_trips_.rto;
    ++(is_fast ? fast_resends_ : early_resends_);
    return Resend::fast;
  }
  if (wrapped_difference(now, segment.due) < 0) return std::nullopt;
  segment.rto += nodelay_ ? round_trips_.rto / 2 : round_trips_.rto;
  ++timeouts_;
  return Resend::timeout;
}

}  // namespace squall::kcp::go
