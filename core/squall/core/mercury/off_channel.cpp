#include "squall/core/mercury/off_channel.hpp"

namespace squall::mercury {

bool OffChannel::send(const Context& context, Address to, const OutMessage& message,
                      LengthForm form) {
  Bundle bundle(capacity_);
  const auto packets = bundle.packets_with(message, form);
  if (!packets || unacknowledged_.size() + *packets > max_packets) return false;
  bundle.add(message, form);
  bundle.seal(next_number_);
  // The original gives this no number, and so delivers its duplicates.
  if (is_original_ && bundle.size() == 1 && !bundle.is_reliable()) {
    bundle[0].flags = 0;
    transmit(context, to, bundle[0].packet({}, 0), Resend::no);
    return true;
  }
  for (std::size_t i = 0; i < bundle.size(); ++i, next_number_ = next_number_ + 1) {
    transmit(context, to, bundle[i].packet(next_number_, 0), Resend::no);
    if (!bundle.is_reliable()) continue;
    const PacketKey key{to, next_number_.value()};
    unacknowledged_[key] = {bundle[i]};
    resends_.push_back({context.now + resend_interval, key});
  }
  return true;
}

void OffChannel::tick(const Context& context, Inbox& inbox) {
  while (next_wake() <= context.now) {
    const PacketKey key = resends_.front().key;
    resends_.pop_front();
    const auto found = unacknowledged_.find(key);
    if (found == unacknowledged_.end()) continue;
    if (found->second.resends++ == max_resends) {
      inbox.items.push_back({.kind = Received::Kind::send_failed, .from = key.first});
      unacknowledged_.erase(found);
      continue;
    }
    ++context.statistics.whole_resends;
    transmit(context, key.first, found->second.cargo.packet(Seq(key.second), 0), Resend::timeout);
    resends_.push_back({context.now + resend_interval, key});
  }
}

Outcome OffChannel::receive(const Context& context, const Packet& packet,
                            const Recipient& recipient) {
  constexpr std::uint16_t channel_flags =
      flag::piggybacks | flag::indexed | flag::cumulative_ack | flag::create_channel;
  if (packet.has(channel_flags)) return Outcome::corrupt;
  for (std::size_t i = 0; i < packet.ack_count(); ++i) {
    unacknowledged_.erase({recipient.from, packet.ack(i).value()});
  }
  const bool reliable = packet.has(flag::reliable);
  if (packet.has(flag::number)) {
    forget_old(context.now);
    const PacketKey key{recipient.from, packet.number.value()};
    const bool is_new = !seen_.contains(key);
    if (is_new && seen_.size() >= max_packets) return Outcome::out_of_window;
    if (reliable) {
      std::array<std::uint8_t, 4> ack{};
      store_le(ack.data(), packet.number.value());
      transmit(context, recipient.from, {.flags = flag::acks, .acks = ack}, Resend::no);
    }
    if (!is_new) return reliable ? Outcome::duplicate : Outcome::superseded;
    seen_.insert(key);
    // Three times as long as the sender keeps trying.
    expiries_.push_back({context.now + 3 * max_resends * resend_interval, key});
  }
  assemble(context, packet, recipient);
  return reliable ? Outcome::next : Outcome::unreliable;
}

void OffChannel::assemble(const Context& context, const Packet& packet,
                          const Recipient& recipient) {
  Reassembly reassembly;
  const auto add = [&](const Packet& part) {
    if (!reassembly.add(part, recipient)) ++context.statistics.malformed_bundles;
  };
  if (!packet.has(flag::fragment)) {
    add(packet);
    return;
  }
  const auto [first, last] = packet.fragment;
  const PacketKey key{recipient.from, first.value()};
  auto& parts = fragments_[key];
  Cargo& cargo = parts[packet.number - first];
  cargo.body.assign(packet.body.begin(), packet.body.end());
  cargo.fragment = packet.fragment;
  cargo.first_request = packet.first_request;
  expiries_.back().bundle = key.second;
  if (parts.size() <= last - first) return;
  for (const auto& [offset, part] : parts) add(part.packet(first + offset, flag::fragment));
  fragments_.erase(key);
}

void OffChannel::forget_old(Time now) {
  for (; !expiries_.empty() && expiries_.front().due <= now; expiries_.pop_front()) {
    const Timer& old = expiries_.front();
    seen_.erase(old.key);
    if (old.bundle) fragments_.erase({old.key.first, *old.bundle});
  }
}

void OffChannel::transmit(const Context& context, Address to, Packet packet, Resend why) const {
  if (checksum_) packet.flags |= flag::checksum;
  encode(packet, context.out);
  context.out.post({local_, to}, why);
}

}  // namespace squall::mercury
