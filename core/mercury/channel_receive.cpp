#include <algorithm>

#include "squall/core/mercury/channel.hpp"

namespace squall::mercury {

void Channel::receive(const Context& context, const Packet& packet, const Recipient& recipient) {
  if (const auto dropped = reason_to_drop(packet, recipient.from)) {
    ++context.statistics[*dropped];
    return;
  }
  awaits_first_ = false;
  last_heard_ = context.now;
  route_.to = recipient.from;
  if (options_.auto_switch && wrapped_difference(packet.version, version_) > 0)
    version_ = packet.version;

  const std::uint64_t malformed_before = receiving_.malformed_bundles();
  if (packet.has(flag::piggybacks)) take_piggybacks(context, recipient);

  const Seq highest_before = sending_.highest_ack();
  sending_.apply_acks(context.now, packet);
  if (sending_.highest_ack() != highest_before &&
      sending_.oldest().before(sending_.highest_ack())) {
    may_have_holes_ = true;
  }
  if (critical_ && critical_mark_.before(sending_.oldest())) critical_ = false;

  ++context.statistics[packet.has(flag::reliable) ? receiving_.accept(packet, false, recipient)
                                                  : take_unreliable(context, packet, recipient)];
  context.statistics.malformed_bundles += receiving_.malformed_bundles() - malformed_before;

  launch_overflow(context);
  const bool pushed = options_.push_acks > 0 && receiving_.acks_owed() >= options_.push_acks;
  if (pushed || (!options_.local_regular && owes_acks())) {
    flush(context);
  } else {
    reschedule(context.now);
  }
}

std::optional<Outcome> Channel::reason_to_drop(const Packet& packet, Address from) {
  if (index_ != 0) {
    if (wrapped_difference(packet.version, creation_version_) < 0) return Outcome::stale;
    if (awaits_first_ && !packet.has(flag::create_channel)) return Outcome::stale;
  }
  if (from != route_.to) {
    if (index_ == 0 || !options_.auto_switch) return Outcome::corrupt;
    if (wrapped_difference(packet.version, version_) < 0) return Outcome::stale;
  }
  if (!unpack_piggybacks(packet, embedded_) || !sending_.explains_acks(packet))
    return Outcome::corrupt;
  return std::nullopt;
}

void Channel::take_piggybacks(const Context& context, const Recipient& recipient) {
  // Oldest first. Otherwise one could be dropped as out of window just before an older one makes
  // room for the carrier, whose ACK would then cover what was dropped.
  std::ranges::stable_sort(
      embedded_, {}, [&](const Packet& packet) { return packet.number - receiving_.expected(); });
  for (const Packet& packet : embedded_)
    ++context.statistics[receiving_.accept(packet, true, recipient)];
}

Outcome Channel::take_unreliable(const Context& context, const Packet& packet,
                                 const Recipient& recipient) {
  if (packet.has(flag::number)) {
    if (has_unreliable_ && !last_unreliable_.before(packet.number)) return Outcome::superseded;
    has_unreliable_ = true;
    last_unreliable_ = packet.number;
  }
  if (!unreliable_reassembly_.add(packet, recipient)) ++context.statistics.malformed_bundles;
  return Outcome::unreliable;
}

}  // namespace squall::mercury
