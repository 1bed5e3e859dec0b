#include "squall/core/mercury/mercury_transport.hpp"

#include <algorithm>

namespace squall::mercury {
namespace {

/// A message's id is the width of its length field, the narrowest that fits.
std::shared_ptr<const InterfaceTable> table_by_width() {
  static const auto shared = [] {
    InterfaceTable table;
    for (std::uint8_t width = 1; width <= 4; ++width) table.add(width, LengthForm::variable(width));
    return std::make_shared<const InterfaceTable>(table);
  }();
  return shared;
}

MessageId id_for(std::size_t size) {
  MessageId width = 1;
  while (width < 4 && size >= LengthForm::variable(width).escape()) ++width;
  return width;
}

/// It goes as bytes, as between real hosts, unless a backlog would make each move dear.
void move_channel(Time now, Interface& from, ChannelKey key, Interface& to,
                  const ChannelOptions& options, Outbox& out) {
  constexpr std::uint32_t most_copied = 32;
  const Channel* const channel = from.find(key);
  const bool is_dear = channel != nullptr &&
                       channel->window().next_number() - channel->window().oldest() > most_copied;
  SendWindow packets(options);
  SendWindow* const carrier = is_dear ? &packets : nullptr;
  to.restore(now, from.offload(now, key, out, carrier), options, carrier);
}

}  // namespace

MercuryTransport::MercuryTransport(ChannelOptions options, std::uint32_t channels,
                                   const Placement& placement)
    : options_(options),
      channels_(channels),
      placement_(placement),
      hosts_(channels + 1),
      host_of_channel_(channels + 1) {
  options_.tick = placement.tick;
  options_.auto_switch = channels > 0;
  hosts_[0] = std::make_unique<Interface>(placement.route.from, table_by_width(), options_);
  first_host_ = hosts_[0].get();
  host_at_[placement.route.from] = 0;
  for (std::uint32_t index = channels > 0 ? 1 : 0; index <= channels; ++index) {
    hosts_[0]->open(0ns, placement.route.to, index, options_);
  }
}

ChannelKey MercuryTransport::key_of(std::uint32_t channel) const {
  return channels_ > 0 ? ChannelKey::indexed(channel) : ChannelKey::plain(placement_.route.to);
}

SendResult MercuryTransport::send(Time now, const Message& message, Outbox& out) {
  const std::uint32_t channel = channels_ > 0 ? std::max(message.channel, 1U) : 0;
  if (channel > channels_) return SendResult::refused;
  const std::uint32_t host = host_of_channel_[channel];
  if (!hosts_[host]->send(now, key_of(channel),
                          {id_for(message.bytes.size()), message.bytes, message.reliability},
                          out)) {
    return SendResult::refused;
  }
  if (message.reliability == Reliability::critical &&
      std::ranges::count(awaiting_criticals_, channel) == 0) {
    awaiting_criticals_.push_back(channel);
  }
  hand_up(host, out);
  return SendResult::accepted;
}

void MercuryTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  std::uint32_t host = 0;
  if (offloads_ > 0) {
    const auto found = host_at_.find(route.to);
    if (found == host_at_.end()) {
      ++retired_[Outcome::no_channel];
      return;
    }
    host = found->second;
  }
  hosts_[host]->receive(now, route.from, datagram, out);
  hand_up(host, out);
}

void MercuryTransport::tick(Time now, Outbox& out) {
  if (offloads_ == 0) {
    hosts_[0]->tick(now, out);
    if (!hosts_[0]->inbox().items.empty() || !awaiting_criticals_.empty()) hand_up(0, out);
    return;
  }
  timers_.collect_due(now, due_);
  for (const std::uint32_t host : due_) {
    hosts_[host]->tick(now, out);
    hand_up(host, out);
  }
}

void MercuryTransport::command(Time now, const Command& command, Outbox& out) {
  const std::uint32_t channel = command.channel;
  if (channel > channels_) return;
  Interface& host = *hosts_[host_of_channel_[channel]];
  if (command.kind == Command::Kind::resend_criticals) {
    host.resend_criticals(now, key_of(channel), out);
  } else if (command.kind == Command::Kind::reset && channel > 0) {
    host.reset(now, key_of(channel), command.serial, out);
    std::erase(awaiting_criticals_, channel);
  } else if (command.kind == Command::Kind::offload && channel > 0 &&
             placement_.role == Role::server) {
    offload(now, command, out);
  }
  hand_up(host_of_channel_[channel], out);
}

void MercuryTransport::offload(Time now, const Command& command, Outbox& out) {
  const std::uint32_t channel = command.channel;
  Address address = placement_.route.from;
  address.host += ++offloads_ << 8U;
  auto next = std::make_unique<Interface>(address, table_by_width(), options_);
  move_channel(now, *hosts_[host_of_channel_[channel]], key_of(channel), *next, options_, out);
  timers_.set(0, hosts_[0]->next_wake());
  if (hosts_[channel]) {
    retired_.add(hosts_[channel]->statistics());
    host_at_.erase(hosts_[channel]->address());
  }
  hosts_[channel] = std::move(next);
  host_at_[address] = host_of_channel_[channel] = channel;
}

void MercuryTransport::hand_up(std::uint32_t host, Outbox& out) {
  Inbox& inbox = hosts_[host]->inbox();
  for (const Received& item : inbox.items) {
    if (item.kind == Received::Kind::message && item.channel) {
      out.deliver(inbox.body(item), placement_.peer, item.channel->index);
    }
  }
  inbox.clear();
  if (offloads_ > 0) timers_.set(host, hosts_[host]->next_wake());
  if (!awaiting_criticals_.empty()) review_criticals(out);
}

void MercuryTransport::review_criticals(Outbox& out) {
  std::erase_if(awaiting_criticals_, [&](std::uint32_t index) {
    const Channel* channel = hosts_[host_of_channel_[index]]->find(key_of(index));
    if (channel == nullptr || channel->criticals_outstanding()) return false;
    out.notify(
        {.kind = Notice::Kind::criticals_arrived, .peer = placement_.peer, .channel = index});
    return true;
  });
}

Promises MercuryTransport::promises() const {
  // With a timeout below the RTT, a packet is piggybacked afresh on each one until it no longer
  // fits.
  constexpr std::int64_t deepest_nesting = max_packet_size / piggyback_overhead;
  const Duration longest_timer = std::max({2 * options_.first_rtt, options_.min_resend_delay,
                                           options_.resend_check, options_.send_interval});
  Promises promises{.mtu = options_.mtu,
                    .window = options_.quirks.is_original() ? 0 : options_.places(),
                    .channels = channels_,
                    .detects_damage = options_.checksum,
                    .patience = 2 * deepest_nesting * longest_timer};
  if (options_.policy == Policy::external) {
    promises.of(Reliability::unreliable) = promises.of(Reliability::passenger) = at_most_once;
  }
  return promises;
}

void MercuryTransport::prefetch_state(Peer /*peer*/) const {
  prefetch_object(channels_);
  prefetch_lines<4>(&hosts_);
  first_host_->prefetch_state();
}

void MercuryTransport::prefetch_buffers(Peer /*peer*/, Call /*call*/) const {
  prefetch_line(hosts_.data());
  prefetch_line(host_of_channel_.data());
  first_host_->prefetch_first_channel();
}

Counters MercuryTransport::counters() const {
  Statistics total = retired_;
  for (const auto& host : hosts_) {
    if (host) total.add(host->statistics());
  }
  Counters counters{{"piggybacks", total.piggybacks},
                    {"whole_resends", total.whole_resends},
                    {"tail_probes", total.tail_probes},
                    {"unreliable_bytes_stripped", total.unreliable_bytes_stripped},
                    {"peak_overflow", total.peak_overflow},
                    {"overflow_warnings", total.overflow_warnings},
                    {"received_corrupt", total[Outcome::corrupt]},
                    {"received_next", total[Outcome::next]},
                    {"received_duplicate", total[Outcome::duplicate]},
                    {"received_buffered", total[Outcome::buffered]},
                    {"received_out_of_window", total[Outcome::out_of_window]},
                    {"stale_packets", total[Outcome::stale]},
                    {"superseded_packets", total[Outcome::superseded]},
                    {"packets_without_channel", total[Outcome::no_channel]},
                    {"malformed_bundles", total.malformed_bundles},
                    {"offloads", offloads_}};
  if (!options_.quirks.is_original()) return counters;
  for (std::size_t i = 0; i < trap_count; ++i)
    counters.push_back({trap_counters[i], total.mishaps.traps_met[i]});
  counters.push_back({"blocked_packets", total.mishaps.blocked_packets});
  counters.push_back({"blocked_channels", total.mishaps.blocked_channels});
  counters.push_back(
      {"fatal_errors", options_.policy == Policy::internal ? total.mishaps.blocked_channels : 0});
  counters.push_back({"silent_tails", count_silent_tails()});
  return counters;
}

std::uint64_t MercuryTransport::count_silent_tails() const {
  std::uint64_t count = 0;
  for (std::uint32_t index = channels_ > 0 ? 1 : 0; index <= channels_; ++index) {
    const Channel* const channel = hosts_[host_of_channel_[index]]->find(key_of(index));
    if (channel != nullptr && !channel->window().empty() && channel->next_wake() == never) ++count;
  }
  return count;
}

}  // namespace squall::mercury
