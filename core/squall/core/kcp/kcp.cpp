#include "squall/core/kcp/kcp.hpp"

namespace squall::kcp {

void Kcp::set_nodelay(int nodelay, int interval, int resend, int no_congestion_control) {
  if (nodelay >= 0) {
    nodelay_ = nodelay;
    rtt_.min_rto = nodelay == 0 ? 100 : 30;
  }
  if (interval >= 0) interval_ = static_cast<std::uint32_t>(std::clamp(interval, 10, 5000));
  if (resend >= 0) fast_threshold_ = static_cast<std::uint32_t>(resend);
  if (no_congestion_control >= 0) congestion_control_ = no_congestion_control == 0;
  fast_resend_pending_ = true;
}

void Kcp::set_windows(int send, int receive) {
  if (send > 0) send_window_ = static_cast<std::uint32_t>(send);
  if (receive > 0) receiving_.resize(static_cast<std::uint32_t>(receive));
}

bool Kcp::set_mtu(int mtu) {
  if (mtu < static_cast<int>(min_mtu)) return false;
  mtu_ = static_cast<std::uint32_t>(mtu);
  return true;
}

bool Kcp::send(Bytes message) {
  std::size_t appended = 0;
  if (stream_) {
    appended = sending_.top_up(message, mss());
    message = message.subspan(appended);
    if (message.empty()) return true;
  }
  const std::size_t count = message.size() <= mss() ? 1 : (message.size() + mss() - 1) / mss();
  if (count > max_fragments) return appended > 0 && version_ != Version::v1_7;
  for (std::size_t left = count; left-- > 0;) {
    const Bytes body = message.first(std::min<std::size_t>(message.size(), mss()));
    sending_.queue(body, stream_ ? 0 : static_cast<std::uint8_t>(left));
    message = message.subspan(body.size());
  }
  return true;
}

std::optional<Bytes> Kcp::receive() {
  const bool was_full = receiving_.has_ready_segments() && receiving_.room() == 0;
  auto message = receiving_.take();
  if (was_full && receiving_.room() > 0) owes_answer_ = true;
  return message;
}

InputResult Kcp::input(Bytes datagram) {
  const std::uint32_t oldest_before = sending_.oldest();
  std::optional<Ack> best;
  const InputResult result =
      for_each_segment(datagram, conv_, [&](const Header& header, Bytes body) {
        peer_window_ = header.window;
        sending_.release_before(header.expected);
        if (header.kind == SegmentKind::ack) {
          take_ack({header.number, header.timestamp}, best);
        } else if (header.kind == SegmentKind::window_question) {
          owes_answer_ = true;
        } else if (header.kind == SegmentKind::data && !receiving_.is_beyond(header.number)) {
          acks_owed_.push_back({header.number, header.timestamp});
          receiving_.insert(header, body);
        }
      });
  if (result != InputResult::ok) return result;
  if (best) count_skips(*best);
  if (sending_.oldest() != oldest_before) congestion_.grow(mss(), peer_window_);
  return result;
}

void Kcp::take_ack(const Ack& ack, std::optional<Ack>& best) {
  if (const auto rtt = wrapped_difference(now_, ack.timestamp); rtt >= 0)
    rtt_.sample(rtt, interval_);
  sending_.release(ack.number);
  if (!best ||
      (wrapped_difference(ack.number, best->number) > 0 &&
       (version_ == Version::v1_7 || wrapped_difference(ack.timestamp, best->timestamp) > 0))) {
    best = ack;
  }
}

void Kcp::count_skips(const Ack& best) {
  const std::uint32_t skipped = best.number - sending_.oldest();
  if (skipped >= sending_.span()) return;
  for (std::uint32_t offset = 0; offset < skipped; ++offset) {
    OutSegment& segment = sending_[offset];
    if (segment.released) continue;
    if (version_ == Version::v1_7 || wrapped_difference(best.timestamp, segment.sent_at) >= 0) {
      ++segment.skips;
      fast_resend_pending_ = fast_resend_pending_ || wants_fast_resend(segment);
    }
  }
}

bool Kcp::has_news(Bytes datagram) const {
  bool news = false;
  const InputResult result = for_each_segment(datagram, conv_, [&](const Header& header, Bytes) {
    news = news || (header.kind == SegmentKind::data && receiving_.is_new(header.number)) ||
           (header.kind == SegmentKind::ack && sending_.is_in_flight(header.number));
  });
  return news && result == InputResult::ok;
}

std::optional<std::uint32_t> Kcp::unacknowledged_for() const {
  if (sending_.span() == 0) return std::nullopt;
  return now_ - sending_[0].first_sent_at;
}

std::uint32_t Kcp::flush_due(std::uint32_t now) const {
  constexpr std::int32_t clock_jump = 10000;
  const std::int32_t late = wrapped_difference(now, next_flush_);
  return !updated_ || late >= clock_jump || late < -clock_jump ? now : next_flush_;
}

void Kcp::update(std::uint32_t now, const Output& output) {
  now_ = now;
  next_flush_ = flush_due(now);
  updated_ = true;
  if (wrapped_difference(now, next_flush_) < 0) return;
  next_flush_ += interval_;
  if (wrapped_difference(now, next_flush_) >= 0) next_flush_ = now + interval_;
  flush(output);
}

std::uint32_t Kcp::check(std::uint32_t now) const {
  std::int32_t wait =
      std::min(wrapped_difference(flush_due(now), now), static_cast<std::int32_t>(interval_));
  for (std::uint32_t offset = 0; offset < sending_.span(); ++offset) {
    if (!sending_[offset].released)
      wait = std::min(wait, wrapped_difference(sending_[offset].due, now));
  }
  return now + static_cast<std::uint32_t>(std::max(wait, 0));
}

bool Kcp::has_work() const {
  const bool probe_timer_changes = (peer_window_ == 0) == (probe_wait_ == 0);
  return !acks_owed_.empty() || (sending_.queued() > 0 && sending_.span() < send_limit()) ||
         fast_resend_pending_ || owes_answer_ || probe_timer_changes || congestion_.segments == 0;
}

std::uint32_t Kcp::idle_for() const {
  if (!updated_) return 0;
  std::int32_t wait = 0;
  if (!has_work()) {
    if (sending_.span() == 0 && probe_wait_ == 0) return for_good;
    wait = sending_.span() > 0 ? wrapped_difference(earliest_due_, now_) : INT32_MAX;
    if (probe_wait_ > 0) wait = std::min(wait, wrapped_difference(probe_due_, now_));
  }
  return static_cast<std::uint32_t>(std::max({wait, wrapped_difference(next_flush_, now_), 0}));
}

void Kcp::skip_to(std::uint32_t now) {
  now_ = now;
  if (wrapped_difference(now, next_flush_) < 0) return;
  next_flush_ += ((now - next_flush_) / interval_ + 1) * interval_;
}

}  // namespace squall::kcp
