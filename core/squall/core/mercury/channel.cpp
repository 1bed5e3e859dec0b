#include "squall/core/mercury/channel.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace squall::mercury {

Channel::Channel(const ChannelOptions& options, Route route, std::uint32_t index, Time now)
    : options_(options),
      identity_(route, index, options.auto_switch),
      sender_(options),
      receiving_(options),
      unreliable_(options.quirks),
      last_heard_(now) {
  assert(options.mtu >= min_packet_size && options.mtu <= max_packet_size);
  assert(options.window > 0 && options.max_overflow > 0);
}

bool Channel::send(const Context& context, OutMessage message, LengthForm form) {
  if (!sender_.add(message, form)) return false;
  if (!options_.local_regular) {
    flush(context);
  } else {
    reschedule(context.now);
  }
  return true;
}

void Channel::tick(const Context& context) {
  if (alarm_.ring(context.now)) flush(context);
}

void Channel::flush(const Context& context) {
  const std::size_t datagrams_before = context.out.datagrams().size();
  const Transmitter wire = transmitter(context);
  sender_.recover_losses(wire);
  if (identity_.must_announce() && sender_.force_reliable()) identity_.on_announced();
  const bool had_bundle = sender_.has_bundle();
  if (had_bundle) sender_.send_bundle(wire);
  if (window().can_launch()) sender_.launch_overflow(wire);

  if (owes_acks()) {
    // ACKs wait for the next packet, unless that one was just sent with no room for any.
    const auto sent = context.out.datagrams().subspan(datagrams_before);
    const bool had_room =
        !sent.empty() &&
        (load_le<std::uint16_t>(context.out.bytes(sent.back()).data()) & flag::acks) != 0;
    if (options_.quirks.is_original() ? !had_bundle : !had_room) sender_.send_acks_alone(wire);
  }
  reschedule(context.now);
}

void Channel::resend_criticals(const Context& context) {
  if (!criticals_outstanding()) return;
  sender_.resend_criticals(transmitter(context));
  flush(context);
}

void Channel::receive(const Context& context, const Packet& packet, const Recipient& recipient) {
  Statistics& statistics = context.statistics;
  if (const auto dropped = identity_.reason_to_drop(packet, recipient.from)) {
    ++statistics[*dropped];
    return;
  }
  if ((packet.has(flag::piggybacks) && !unpack_piggybacks(packet, embedded_)) ||
      !window().explains_acks(packet)) {
    ++statistics[Outcome::corrupt];
    return;
  }
  identity_.follow(packet, recipient.from);
  last_heard_ = context.now;

  const std::uint64_t malformed_before = receiving_.malformed_bundles();
  if (packet.has(flag::piggybacks)) take_piggybacks(context, recipient);
  if (sender_.take_acks(context.now, packet)) statistics.mishaps.meet(Trap::mark_clears_early);
  ++statistics[packet.has(flag::reliable) ? take_reliable(context, packet, recipient)
                                          : unreliable_.accept(packet, recipient, statistics)];
  statistics.malformed_bundles += receiving_.malformed_bundles() - malformed_before;
  if (options_.quirks.is_original()) statistics.mishaps.add(receiving_.take_mishaps());

  if (window().can_launch()) sender_.launch_overflow(transmitter(context));
  const bool pushed = options_.push_acks > 0 && receiving_.acks_owed() >= options_.push_acks;
  if (pushed || (!options_.local_regular && owes_acks())) {
    flush(context);
  } else {
    reschedule(context.now);
  }
}

Outcome Channel::take_reliable(const Context& context, const Packet& packet,
                               const Recipient& recipient) {
  if (!packet.has(flag::fragment) || packet.has_sound_range())
    return receiving_.accept(packet, false, recipient);
  // The fragment belongs to no bundle that can be completed, but its number must be filled.
  const Outcome outcome = receiving_.accept({.number = packet.number}, false, recipient);
  if (outcome == Outcome::next || outcome == Outcome::buffered)
    ++context.statistics.malformed_bundles;
  return outcome;
}

void Channel::take_piggybacks(const Context& context, const Recipient& recipient) {
  // Oldest first. Otherwise one could be dropped as out of window just before an older one makes
  // room for the carrier, whose ACK would then cover what was dropped. The original goes from the
  // packet's end backwards, which is nearly always the same.
  const bool by_age = !options_.quirks.has(Trap::acks_out_of_window);
  const Seq base = receiving_.expected() + (Seq::mask + 1) / 2;
  std::ranges::sort(embedded_, [&](const Packet& one, const Packet& other) {
    return by_age && one.number != other.number ? one.number - base < other.number - base
                                                : one.body.data() > other.body.data();
  });
  // The bound keeps a small carrier from drawing a large answer.
  std::size_t answers = options_.quirks.is_original() ? embedded_.size() : 4;
  for (const Packet& packet : embedded_) {
    const Outcome outcome = receiving_.accept(packet, true, recipient);
    ++context.statistics[outcome];
    if (options_.local_regular || outcome == Outcome::next || answers == 0) continue;
    --answers;
    receiving_.owe_cumulative_ack();
    flush(context);
  }
}

void Channel::reschedule(Time now) {
  const Time soonest = alarm_.soonest(now);
  const bool has_output = sender_.has_bundle() || owes_acks() ||
                          (identity_.must_announce() && window().has_numbers_for(1));
  Time wake = never;
  if (has_output && !options_.local_regular) {
    wake = soonest;
  } else if (const Time due = has_output ? soonest : sender_.next_recovery(soonest); due != never) {
    const Duration interval =
        options_.local_regular ? options_.send_interval : options_.resend_check;
    wake = Alarm::next_slot(std::max(due, soonest), interval, options_.tick);
  }
  alarm_.set(now, wake);
}

void Channel::reset(const Context& context, std::uint32_t version) {
  Channel fresh(options_, identity_.route(), identity_.index(), context.now);
  fresh.identity_ = identity_;
  fresh.identity_.on_reset(version);
  *this = std::move(fresh);
  reschedule(context.now);
}

Buffer Channel::save(const Context& context, SendWindow* carrier) {
  if (sender_.has_bundle()) flush(context);
  Buffer state;
  auto codec = StateCodec::saving(state, context.now);
  transfer(codec.with(carrier));
  return state;
}

std::optional<Channel> Channel::restore(const ChannelOptions& options, Address local, Bytes state,
                                        Time now, SendWindow* carrier) {
  Channel channel(options, {local, {}}, 0, now);
  auto codec = StateCodec::restoring(state, now);
  channel.transfer(codec.with(carrier));
  if (!codec.complete()) return std::nullopt;
  channel.identity_.on_restored();
  channel.sender_.on_restored();
  channel.reschedule(now);
  return channel;
}

/// The order is the saved format's, in which the parts take turns.
void Channel::transfer(StateCodec& codec) {
  // The second has the fields that only the original needs.
  const std::uint8_t current_format = options_.quirks.is_original() ? 2 : 1;
  std::uint8_t format = current_format;
  codec.field(format);
  codec.require(format == current_format);
  identity_.transfer(codec);
  sender_.transfer_marks(codec);
  Identity::transfer_creation(codec);
  unreliable_.transfer_latest(codec);
  sender_.transfer_window(codec);
  receiving_.transfer(codec);
  unreliable_.transfer_fragments(codec);
  codec.instant(last_heard_);
  sender_.transfer_timers(codec);
}

}  // namespace squall::mercury
