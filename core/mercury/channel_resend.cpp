#include "squall/core/mercury/channel.hpp"

namespace squall::mercury {
namespace {

constexpr std::uint32_t max_unanswered_timeouts = 3;

}  // namespace

Duration Channel::resend_timeout() const {
  return std::max(2 * sending_.rtt(), options_.min_resend_delay);
}

Time Channel::next_timeout() const {
  if (sending_.empty()) return never;
  if (!options_.remote_regular) return earliest_sent_ + resend_timeout() + 1ns;
  if (!options_.tail_probe) return never;
  const Unacknowledged& oldest = sending_[sending_.oldest()];
  const bool creates = (oldest.cargo.flags & flag::create_channel) != 0;
  return (creates ? oldest.last_sent : last_reliable_sent_) + resend_timeout() + 1ns;
}

void Channel::check_resends(const Context& context) {
  const bool timed_out = context.now >= next_timeout();
  if (!std::exchange(may_have_holes_, false) && !timed_out) return;

  const Time deadline = options_.remote_regular ? Time::min() : context.now - resend_timeout();
  std::uint32_t budget = resend_budget();
  const bool stuck = timed_out && !options_.remote_regular && is_stuck_at_timeout(context.now);
  Time earliest = context.now;
  const Seq end = sending_.next_on_wire();
  for (Seq number = sending_.oldest(); number != end; number = number + 1) {
    if (!sending_.is_outstanding(number)) continue;
    const Unacknowledged& packet = sending_[number];
    const bool is_hole = packet.mark.before(sending_.highest_ack());
    if (!is_hole && packet.last_sent >= deadline) {
      earliest = std::min(earliest, packet.last_sent);
      // Everything after this one is newer still, and has no ACK beyond it.
      if (!packet.resent) break;
    } else if (stuck && packet.is_carrier() && packet.cargo.strippable.empty()) {
      // Nesting it once more would only move it further from the peer's window.
      resend_whole(context, number, Resend::timeout);
    } else if (budget == 0 && !(stuck && packet.is_carrier())) {
      may_have_holes_ = true;
      earliest = earliest_sent_;
      if (!stuck) break;
    } else {
      budget -= std::min(budget, 1U);
      resend(context, number, is_hole ? Resend::hole : Resend::timeout);
    }
  }
  earliest_sent_ = earliest;
  if (options_.remote_regular && context.now >= next_timeout()) probe_tail(context);
}

/// Piggybacks let the sender run ahead of the receiver's gap, and a packet beyond the receiver's
/// window is never answered. So silence can mean that only a carrier, or the oldest, would help.
bool Channel::is_stuck_at_timeout(Time now) {
  if (!sending_.highest_ack().before(timeout_mark_)) unanswered_timeouts_ = 0;
  if (unanswered_timeouts_ == max_unanswered_timeouts) return true;
  if (unanswered_timeouts_ > 0 && now <= last_timeout_ + resend_timeout()) return false;
  ++unanswered_timeouts_;
  last_timeout_ = now;
  timeout_mark_ = sending_.next_on_wire().previous();
  return false;
}

void Channel::probe_tail(const Context& context) {
  // Until its create-channel packet arrives, a peer may drop probes unanswered.
  const bool creates = (sending_[sending_.oldest()].cargo.flags & flag::create_channel) != 0;
  if (is_stuck_at_timeout(context.now)) {
    for (Seq number = sending_.oldest(); number != sending_.next_on_wire(); number = number + 1) {
      const bool may_help =
          number - sending_.oldest() < resend_budget() || sending_[number].is_carrier();
      if (may_help && sending_.is_outstanding(number)) resend_whole(context, number, Resend::probe);
    }
  } else if (sending_.is_full() || creates) {
    resend_whole(context, sending_.oldest(), Resend::probe);
    ++context.statistics.tail_probes;
  } else if (!bundle_.is_reliable() && sending_.has_numbers_for(bundle_.size())) {
    timeout_mark_ = sending_.next_number();
    bundle_.force_reliable();
    ++context.statistics.tail_probes;
  }
}

void Channel::resend(const Context& context, Seq number, Resend why) {
  if (try_piggyback(context, number)) {
    bundle_resend_ = why;
  } else {
    resend_whole(context, number, why);
  }
}

void Channel::resend_whole(const Context& context, Seq number, Resend why) {
  Unacknowledged& packet = sending_[number];
  packet.resent = true;
  packet.last_sent = last_reliable_sent_ = context.now;
  packet.mark = sending_.next_on_wire();
  ++context.statistics.whole_resends;
  transmit(context, packet.cargo, number, why);
}

bool Channel::try_piggyback(const Context& context, Seq number) {
  const Cargo& cargo = sending_[number].cargo;
  const std::size_t carrier_packets = std::max<std::size_t>(bundle_.size(), 1);
  if (options_.policy != Policy::external || !options_.piggyback) return false;
  if ((cargo.flags & flag::fragment) != 0 || cargo.has_reliable_request) return false;
  if (sending_.overflow() > 0 || !sending_.can_replace(number, carrier_packets)) return false;

  cargo.copy_reliable(scratch_);
  if (!bundle_.add_piggyback(number, scratch_, cargo.piggybacks)) return false;
  ++context.statistics.piggybacks;
  context.statistics.unreliable_bytes_stripped += cargo.body.size() - scratch_.size();
  if (critical_ && !critical_mark_.before(number)) {
    critical_mark_ = sending_.next_number() + (carrier_packets - 1);
  }
  sending_.release(number);
  return true;
}

void Channel::resend_criticals(const Context& context) {
  if (!criticals_outstanding()) return;
  const Seq on_wire = sending_.next_on_wire();
  const Seq end =
      critical_mark_.before(on_wire) && !bundle_.is_critical() ? critical_mark_ + 1 : on_wire;
  for (Seq number = sending_.oldest(); number != end; number = number + 1) {
    if (sending_.is_outstanding(number)) resend(context, number, Resend::critical);
  }
  flush(context);
}

}  // namespace squall::mercury
