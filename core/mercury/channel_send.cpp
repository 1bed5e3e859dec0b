#include "squall/core/mercury/channel.hpp"

namespace squall::mercury {
namespace {

/// When a job that runs every `interval`, on ticks, next runs at or after `earliest`.
Time next_slot(Time earliest, Duration interval, Duration tick) {
  const Time first_tick = round_up(earliest, tick);
  if (interval <= tick || first_tick == 0ns) return first_tick;
  return round_up(first_tick - tick + 1ns, interval);
}

}  // namespace

bool Channel::send(const Context& context, OutMessage message, LengthForm form) {
  if (options_.policy == Policy::internal && message.reliability != Reliability::critical) {
    message.reliability = Reliability::reliable;
  }
  const auto packets = bundle_.packets_with(message, form);
  const bool reliable = bundle_.is_reliable() || message.reliability != Reliability::unreliable;
  if (!packets || (reliable && !sending_.has_numbers_for(*packets))) return false;
  bundle_.add(message, form);
  if (!options_.local_regular) {
    flush(context);
  } else {
    reschedule(context.now);
  }
  return true;
}

void Channel::tick(const Context& context) {
  if (context.now < wake_) return;
  last_tick_ = context.now;
  flush(context);
}

void Channel::flush(const Context& context) {
  const std::size_t datagrams_before = context.out.datagrams().size();
  check_resends(context);
  if (must_announce_ && sending_.has_numbers_for(std::max<std::size_t>(bundle_.size(), 1))) {
    bundle_.force_reliable();
    must_announce_ = false;
  }
  if (!bundle_.empty()) send_bundle(context);
  launch_overflow(context);

  // ACKs wait for the next packet, unless that one was just sent with no room for any.
  const auto sent = context.out.datagrams().subspan(datagrams_before);
  const bool had_room =
      !sent.empty() &&
      (load_le<std::uint16_t>(context.out.bytes(sent.back()).data()) & flag::acks) != 0;
  if (owes_acks() && !had_room) {
    Cargo acks_only;
    if (options_.policy == Policy::external) acks_only.flags = flag::number;
    transmit(context, acks_only, next_unreliable_, Resend::no);
    next_unreliable_ = next_unreliable_ + 1;
  }
  reschedule(context.now);
}

void Channel::send_bundle(const Context& context) {
  if (!bundle_.is_reliable()) {
    bundle_.seal(next_unreliable_);
    for (std::size_t i = 0; i < bundle_.size(); ++i) {
      transmit(context, bundle_[i], next_unreliable_ + i, Resend::no);
    }
    next_unreliable_ = next_unreliable_ + bundle_.size();
    bundle_.clear();
    return;
  }

  bundle_.seal(sending_.next_number());
  if (!std::exchange(sent_first_, true) && options_.policy == Policy::internal) {
    bundle_[0].flags |= flag::create_channel;
  }
  const std::size_t overflow_before = sending_.overflow();
  for (std::size_t i = 0; i < bundle_.size(); ++i) sending_.push(bundle_[i]);
  if (bundle_.is_critical()) {
    critical_ = true;
    critical_mark_ = sending_.next_number().previous();
  }
  bundle_.clear();

  launch_overflow(context);
  const std::size_t half_limit = (options_.max_overflow + 1) / 2;
  if (overflow_before < half_limit && sending_.overflow() >= half_limit)
    ++context.statistics.overflow_warnings;
  context.statistics.peak_overflow =
      std::max<std::uint64_t>(context.statistics.peak_overflow, sending_.overflow());
}

void Channel::launch_overflow(const Context& context) {
  while (sending_.can_launch()) {
    if (sending_.next_on_wire() == sending_.oldest()) earliest_sent_ = context.now;
    const Seq number = sending_.launch(context.now);
    last_reliable_sent_ = context.now;
    transmit(context, sending_[number].cargo, number, std::exchange(bundle_resend_, Resend::no));
  }
}

void Channel::transmit(const Context& context, const Cargo& cargo, Seq number, Resend why) {
  Packet packet = cargo.packet(number, flag::on_channel);
  if (options_.checksum) packet.flags |= flag::checksum;
  if (index_ != 0) packet.flags |= flag::indexed;
  packet.channel = index_;
  packet.version = version_;
  receiving_.add_acks(packet, options_.mtu - packet.encoded_size(), scratch_);
  encode(packet, context.out);
  context.out.post(route_, why);
}

void Channel::reschedule(Time now) {
  const Time soonest = std::max(now, last_tick_ + 1ns);
  const bool has_output =
      !bundle_.empty() || owes_acks() || (must_announce_ && sending_.has_numbers_for(1));
  const Duration interval = options_.local_regular ? options_.send_interval : options_.resend_check;
  Time wake = never;
  if (has_output && !options_.local_regular) {
    wake = soonest;
  } else if (const Time due = has_output || may_have_holes_ ? soonest : next_timeout();
             due != never) {
    wake = next_slot(std::max(due, soonest), interval, options_.tick);
  }
  // A host that is late with a tick still owes it.
  const bool overdue = wake_ < now && wake_ > last_tick_ && wake != never;
  if (!overdue) wake_ = wake;
}

}  // namespace squall::mercury
