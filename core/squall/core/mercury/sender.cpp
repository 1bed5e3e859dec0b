#include "squall/core/mercury/sender.hpp"

#include <algorithm>
#include <utility>

namespace squall::mercury {

Sender::Sender(const ChannelOptions& options)
    : policy_(options.policy),
      quirks_(options.quirks),
      piggybacks_(options.policy == Policy::external && options.piggyback),
      overflow_warning_((options.max_overflow + 1) / 2),
      bundle_(options.capacity()),
      next_unreliable_(options.first_unreliable),
      window_(options),
      critical_mark_(options.quirks),
      recovery_(options) {}

bool Sender::add(OutMessage message, LengthForm form) {
  if (policy_ == Policy::internal && message.reliability != Reliability::critical) {
    message.reliability = Reliability::reliable;
  }
  const auto packets = bundle_.packets_with(message, form);
  const bool reliable = bundle_.is_reliable() || message.reliability != Reliability::unreliable;
  if (!packets || (reliable && !window_.has_numbers_for(*packets))) return false;
  bundle_.add(message, form);
  return true;
}

bool Sender::force_reliable() {
  if (!window_.has_numbers_for(std::max<std::size_t>(bundle_.size(), 1))) return false;
  bundle_.force_reliable();
  return true;
}

bool Sender::take_acks(Time now, const Packet& packet) {
  const Seq highest_before = window_.highest_ack();
  window_.apply_acks(now, packet);
  if (window_.highest_ack() != highest_before) recovery_.on_higher_ack(window_);
  return critical_mark_.on_acks(window_);
}

void Sender::send_bundle(const Transmitter& wire) {
  const std::size_t overflow_before = window_.overflow();
  if (!bundle_.is_reliable()) {
    send_unreliable_packets(wire, bundle_.size());
  } else if (quirks_.has(Trap::bundle_is_split) && bundle_.size() > 1 &&
             !bundle_.has_reliable_message() && !bundle_[bundle_.size() - 1].piggybacks.empty()) {
    send_split_bundle(wire);
  } else {
    send_reliable_bundle(wire);
  }
  bundle_.clear();
  if (window_.overflow() > overflow_before) note_overflow(wire.statistics(), overflow_before);
}

void Sender::send_unreliable_packets(const Transmitter& wire, std::size_t count) {
  bundle_.seal(next_unreliable_);
  for (std::size_t i = 0; i < count; ++i) {
    bundle_[i].flags &= static_cast<std::uint16_t>(~flag::reliable);
    wire.transmit(bundle_[i], next_unreliable_ + i, Resend::no, scratch_);
  }
  next_unreliable_ = next_unreliable_ + count;
}

/// Only the carrier is reliable, so its number is from another count than its range.
void Sender::send_split_bundle(const Transmitter& wire) {
  send_unreliable_packets(wire, bundle_.size() - 1);
  keep(wire, bundle_[bundle_.size() - 1]);
  wire.statistics().mishaps.meet(Trap::bundle_is_split);
}

void Sender::send_reliable_bundle(const Transmitter& wire) {
  bundle_.seal(window_.next_number());
  if (!std::exchange(sent_first_, true) && policy_ == Policy::internal) {
    bundle_[0].flags |= flag::create_channel;
  }
  for (std::size_t i = 0; i < bundle_.size(); ++i) keep(wire, bundle_[i]);
  if (is_bundle_critical()) {
    critical_mark_.set(window_.next_number().previous());
  } else if (bundle_.is_critical()) {
    wire.statistics().mishaps.meet(Trap::last_message_decides);
  }
  launch_overflow(wire);
}

void Sender::keep(const Transmitter& wire, Cargo& cargo) {
  window_.push(cargo);
  if (!quirks_.is_original()) return;
  wire.fix_acks(window_[window_.next_number().previous()], scratch_);
  if (window_.sends_after_push(wire.now(), recovery_.min_timeout())) launch(wire);
}

void Sender::note_overflow(Statistics& statistics, std::size_t before) const {
  if (before < overflow_warning_ && window_.overflow() >= overflow_warning_)
    ++statistics.overflow_warnings;
  statistics.peak_overflow = std::max<std::uint64_t>(statistics.peak_overflow, window_.overflow());
}

void Sender::launch_overflow(const Transmitter& wire) {
  while (window_.can_launch()) launch(wire);
}

void Sender::launch(const Transmitter& wire) {
  const Seq number = window_.launch(wire.now());
  recovery_.on_launched(wire.now(), number == window_.oldest());
  wire.transmit(window_[number], number, std::exchange(bundle_resend_, Resend::no), scratch_);
}

void Sender::send_acks_alone(const Transmitter& wire) {
  Cargo nothing;
  if (policy_ == Policy::external) nothing.flags = flag::number;
  wire.transmit(nothing, next_unreliable_, Resend::no, scratch_);
  next_unreliable_ = next_unreliable_ + 1;
}

void Sender::resend_and_probe(const Transmitter& wire) {
  for (const Loss& loss : recovery_.find_losses(wire.now(), window_)) resend(wire, loss);

  // A reliable bundle draws an ACK as it is.
  const bool can_send_empty = !bundle_.is_reliable() && window_.has_numbers_for(bundle_.size());
  switch (recovery_.choose_probe(wire.now(), window_, can_send_empty)) {
    case Probe::none:
      break;
    case Probe::empty_packet:
      bundle_.force_reliable();
      ++wire.statistics().tail_probes;
      break;
    case Probe::oldest_packet:
      resend_whole(wire, window_.oldest(), Resend::probe);
      ++wire.statistics().tail_probes;
      break;
    case Probe::all_that_may_help:
      for (const Loss& loss : recovery_.find_what_may_help(window_)) resend(wire, loss);
      break;
  }
}

void Sender::resend_criticals(const Transmitter& wire) {
  const Seq end =
      is_bundle_critical() ? window_.next_on_wire() : critical_mark_.end_on_wire(window_);
  for (Seq number = window_.oldest(); number != end; number = number + 1) {
    if (window_.is_outstanding(number)) resend(wire, {number, Resend::critical});
  }
}

void Sender::resend(const Transmitter& wire, const Loss& loss) {
  if (piggybacks_ && loss.may_piggyback && try_piggyback(loss.number, wire.statistics())) {
    bundle_resend_ = loss.why;
  } else {
    resend_whole(wire, loss.number, loss.why);
  }
}

void Sender::resend_whole(const Transmitter& wire, Seq number, Resend why) {
  window_.relaunch(wire.now(), number);
  recovery_.on_resent_whole(wire.now());
  ++wire.statistics().whole_resends;
  wire.transmit(window_[number], number, why, scratch_);
}

bool Sender::try_piggyback(Seq number, Statistics& statistics) {
  const Cargo& cargo = window_[number].cargo;
  const std::size_t carrier_packets = std::max<std::size_t>(bundle_.size(), 1);
  if ((cargo.flags & flag::fragment) != 0 || cargo.has_reliable_request) return false;
  if (window_.overflow() > 0 || !window_.can_replace(number, carrier_packets)) return false;

  cargo.copy_reliable(scratch_);
  if (!bundle_.add_piggyback(number, scratch_, cargo.piggybacks)) return false;
  ++statistics.piggybacks;
  statistics.unreliable_bytes_stripped += cargo.body.size() - scratch_.size();
  if (critical_mark_.on_piggybacked(number, window_.next_number() + (carrier_packets - 1)))
    statistics.mishaps.meet(Trap::mark_clears_early);
  window_.release(number);
  return true;
}

void Sender::on_restored() {
  recovery_.on_restored();
  if (quirks_.is_original()) window_.assume_rtt(recovery_.min_timeout() / 2);
}

void Sender::transfer_marks(StateCodec& codec) {
  codec.field(next_unreliable_);
  critical_mark_.transfer(codec);
  codec.field(sent_first_);
}

void Sender::transfer_window(StateCodec& codec) {
  window_.transfer(codec, bundle_.capacity());
  codec.require(!critical_mark_.is_set() || critical_mark_.lies_within(window_));
  codec.require(window_.empty() || window_.next_on_wire() != window_.oldest());
}

}  // namespace squall::mercury
