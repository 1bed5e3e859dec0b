#include "squall/core/kcp/go/machine.hpp"

namespace squall::kcp::go {

Machine::Machine(const Options& options)
    : sending_(options.first_sequence),
      receiving_(options.first_sequence),
      conv_(options.conv),
      mtu_(static_cast<std::uint32_t>(options.mtu)),
      stream_(options.stream),
      acks_at_once_(options.flush_on_input) {
  receiving_.resize_exactly(usual_window);
  retune({options.nodelay, options.send_window, options.receive_window});
  // kcp-go's first flush opens it, as the session is made.
  congestion_.set(1, mss());
}

void Machine::retune(const Retuning& retuning) {
  const auto [nodelay, interval, resend, no_congestion_control] = retuning.nodelay;
  if (nodelay >= 0) {
    nodelay_ = nodelay != 0;
    round_trips_.min_rto = nodelay_ ? 30 : 100;
  }
  if (interval >= 0) interval_ = static_cast<std::uint32_t>(std::clamp(interval, 10, 5000));
  if (resend >= 0) fast_threshold_ = resend == 0 ? UINT32_MAX : static_cast<std::uint32_t>(resend);
  if (no_congestion_control >= 0) congestion_control_ = no_congestion_control == 0;
  if (retuning.send_window > 0) send_window_ = static_cast<std::uint32_t>(retuning.send_window);
  if (retuning.receive_window > 0)
    receiving_.resize_exactly(static_cast<std::uint32_t>(retuning.receive_window));
}

void Machine::queue(Bytes bytes) {
  if (stream_) bytes = bytes.subspan(sending_.top_up(bytes, mss()));
  while (!bytes.empty()) {
    const Bytes body = bytes.first(std::min<std::size_t>(bytes.size(), mss()));
    sending_.queue(body, 0);
    bytes = bytes.subspan(body.size());
  }
}

std::optional<Bytes> Machine::receive() {
  const bool was_full = receiving_.room() == 0;
  const auto message = receiving_.take();
  if (was_full && receiving_.room() > 0) owes_answer_ = true;
  return message;
}

InputResult Machine::input(std::uint32_t now, Bytes datagram, Origin origin, const Output& output) {
  const std::uint32_t oldest_before = sending_.oldest();
  std::int32_t rtt = -1;
  const InputResult result =
      for_each_segment(datagram, conv_, [&](const Header& header, Bytes body) {
        if (origin == Origin::wire) peer_window_ = header.window;
        sending_.release_before(header.expected);
        if (header.kind == SegmentKind::ack) {
          take_ack({header.number, header.timestamp});
          rtt = wrapped_difference(now, header.timestamp);
        } else if (header.kind == SegmentKind::window_question) {
          owes_answer_ = true;
        } else if (header.kind == SegmentKind::data && !receiving_.is_beyond(header.number)) {
          acks_owed_.push_back({header.number, header.timestamp});
          receiving_.insert(header, body);
        }
      });
  if (result != InputResult::ok) return result;
  if (rtt >= 0 && origin == Origin::wire) round_trips_.sample(rtt, interval_);
  if (sending_.oldest() != oldest_before) {
    if (congestion_control_) congestion_.grow(mss(), peer_window_);
    flush(now, output);
  } else if (acks_at_once_) {
    pack_acks(output).finish();
  }
  return result;
}

/// An ACK stops a segment's resends, but only the peer's `expected` frees its place in the window.
void Machine::take_ack(const Ack& ack) {
  const std::uint32_t place = ack.number - sending_.oldest();
  if (place >= sending_.span()) return;
  sending_[place].acknowledged = true;
  for (std::uint32_t offset = 0; offset < place; ++offset) {
    OutSegment& earlier = sending_[offset];
    if (wrapped_difference(earlier.sent_at, ack.timestamp) <= 0) ++earlier.skips;
  }
}

bool Machine::is_idle() const {
  return waiting() == 0 && acks_owed_.empty() && !owes_answer_ && peer_window_ > 0 &&
         probe_wait_ == 0;
}

Counters Machine::counters() const {
  return {{"timeout_resends", timeouts_},
          {"fast_resends", fast_resends_},
          {"early_resends", early_resends_}};
}

}  // namespace squall::kcp::go
