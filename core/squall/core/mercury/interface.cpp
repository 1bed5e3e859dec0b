#include "squall/core/mercury/interface.hpp"

#include "squall/core/slots.hpp"

namespace squall::mercury {
namespace {

ChannelOptions behind(const Filter* filter, ChannelOptions options) {
  if (filter != nullptr) options.mtu -= filter->overhead();
  return options;
}

Time inactivity_deadline(const Channel& channel, bool closing) {
  // A closed channel must not linger for ever on a peer that has died.
  constexpr Duration longest_linger = 60s;
  const Duration timeout =
      std::min(channel.options().inactivity_timeout, closing ? longest_linger : never);
  return timeout == never ? never : channel.last_heard() + timeout;
}

}  // namespace

Interface::Interface(Address local, std::shared_ptr<const InterfaceTable> table,
                     const ChannelOptions& defaults, std::unique_ptr<Filter> filter)
    : local_(local),
      table_(std::move(table)),
      filter_(std::move(filter)),
      defaults_(behind(filter_.get(), defaults)),
      off_channel_(local, defaults_) {}

template <class Act>
void Interface::with_channel(Time now, ChannelKey key, Outbox& out, Act act) {
  const auto found = slot_of_.find(key);
  if (found != slot_of_.end()) with_slot(now, found->second, out, act);
}

template <class Act>
void Interface::with_slot(Time now, std::uint32_t slot, Outbox& out, Act act) {
  act(*slots_[slot], context(now, out));
  review(slot);
  finish(out);
}

ChannelOptions Interface::fitted(ChannelOptions options) const {
  options.mtu = defaults_.mtu;
  options.checksum = defaults_.checksum;
  options.quirks = defaults_.quirks;
  return options;
}

void Interface::finish(Outbox& out) {
  if (filter_) filter_->forward(unfiltered_, out);
}

ChannelKey Interface::open(Time now, Address peer, std::uint32_t index, ChannelOptions options) {
  return adopt(Channel(fitted(options), {local_, peer}, index, now));
}

ChannelKey Interface::adopt(Channel channel) {
  const ChannelKey key = channel.key();
  remove(key);
  const std::uint32_t slot = take_slot(slots_, free_slots_);
  slots_[slot] = std::make_unique<Slot>(Slot{std::move(channel)});
  slot_of_[key] = slot;
  review(slot);
  return key;
}

void Interface::review(std::uint32_t slot) {
  const auto& [channel, closing] = *slots_[slot];
  if (closing && !channel.has_unacknowledged() && !channel.owes_acks()) {
    remove(channel.key());
  } else {
    timers_.set(slot, std::min(channel.next_wake(), inactivity_deadline(channel, closing)));
  }
}

void Interface::remove(ChannelKey key) {
  const auto removed = slot_of_.extract(key);
  if (removed.empty()) return;
  timers_.set(removed.mapped(), never);
  slots_[removed.mapped()].reset();
  free_slots_.push_back(removed.mapped());
  fail_requests(key);
}

void Interface::fail_requests(ChannelKey key) {
  std::erase_if(requests_, [&](const auto& entry) {
    const auto& [id, request] = entry;
    if (request.channel != key) return false;
    inbox_.items.push_back({.kind = Received::Kind::request_failed,
                            .from = request.peer,
                            .channel = key,
                            .request = id});
    return true;
  });
}

void Interface::close(Time now, ChannelKey key) {
  Outbox nothing;
  with_channel(now, key, nothing, [](Slot& slot, const Context&) { slot.closing = true; });
}

const Channel* Interface::find(ChannelKey key) const {
  const auto found = slot_of_.find(key);
  return found == slot_of_.end() ? nullptr : &slots_[found->second]->channel;
}

bool Interface::send(Time now, ChannelKey key, const OutMessage& message, Outbox& out) {
  const auto& form = (*table_)[message.id];
  bool accepted = false;
  with_channel(now, key, out, [&](Slot& slot, const Context& lent) {
    accepted = form && !slot.closing && slot.channel.send(lent, message, *form);
  });
  return accepted;
}

bool Interface::send_off_channel(Time now, Address to, const OutMessage& message, Outbox& out) {
  const auto& form = (*table_)[message.id];
  const bool allowed =
      message.reliability == Reliability::unreliable || defaults_.policy == Policy::internal;
  const bool accepted = form && allowed && off_channel_.send(context(now, out), to, message, *form);
  finish(out);
  return accepted;
}

std::optional<RequestId> Interface::request(Time now, ChannelKey key, OutMessage message,
                                            Outbox& out) {
  message.request = next_request_;
  if (!send(now, key, message, out)) return std::nullopt;
  requests_[next_request_] = {find(key)->peer(), key};
  return next_request_++;
}

std::optional<RequestId> Interface::request_off_channel(Time now, Address to, OutMessage message,
                                                        Duration timeout, Outbox& out) {
  message.request = next_request_;
  if (!send_off_channel(now, to, message, out)) return std::nullopt;
  requests_[next_request_] = {to, std::nullopt, now + timeout};
  request_deadlines_.emplace(now + timeout, next_request_);
  return next_request_++;
}

bool Interface::reply(Time now, const Received& request, Bytes body, Outbox& out) {
  OutMessage answer{.id = reply_message, .body = body, .request = request.request};
  if (request.channel) return send(now, *request.channel, answer, out);
  if (defaults_.policy == Policy::external) answer.reliability = Reliability::unreliable;
  return send_off_channel(now, request.from, answer, out);
}

void Interface::flush(Time now, ChannelKey key, Outbox& out) {
  with_channel(now, key, out, [](Slot& slot, const Context& lent) { slot.channel.flush(lent); });
}

void Interface::resend_criticals(Time now, ChannelKey key, Outbox& out) {
  with_channel(now, key, out,
               [](Slot& slot, const Context& lent) { slot.channel.resend_criticals(lent); });
}

void Interface::reset(Time now, ChannelKey key, std::uint32_t version, Outbox& out) {
  with_channel(now, key, out,
               [&](Slot& slot, const Context& lent) { slot.channel.reset(lent, version); });
  fail_requests(key);
}

Buffer Interface::offload(Time now, ChannelKey key, Outbox& out, SendWindow* carrier) {
  Buffer state;
  with_channel(now, key, out,
               [&](Slot& slot, const Context& lent) { state = slot.channel.save(lent, carrier); });
  remove(key);
  return state;
}

std::optional<ChannelKey> Interface::restore(Time now, Bytes state, ChannelOptions options,
                                             SendWindow* carrier) {
  auto channel = Channel::restore(fitted(options), local_, state, now, carrier);
  if (!channel) return std::nullopt;
  return adopt(std::move(*channel));
}

void Interface::receive(Time now, Address from, Bytes datagram, Outbox& out) {
  const auto plain = filter_ ? filter_->unwrap(datagram) : datagram;
  const bool needs_checksum =
      defaults_.checksum && !defaults_.quirks.has(Trap::checksum_is_optional);
  const auto packet = plain
                          ? decode(*plain, needs_checksum ? Checksum::required : Checksum::optional,
                                   Ranges::as_the_original_sends)
                          : std::nullopt;
  if (!packet) {
    ++statistics_[Outcome::corrupt];
    return;
  }
  if (defaults_.checksum && !packet->has(flag::checksum))
    statistics_.mishaps.meet(Trap::checksum_is_optional);
  const std::size_t first_item = inbox_.items.size();
  take_packet(now, from, *packet, out);
  for (std::size_t i = first_item; i < inbox_.items.size(); ++i) {
    if (inbox_.items[i].kind != Received::Kind::reply) continue;
    match_replies(i);
    break;
  }
}

void Interface::take_packet(Time now, Address from, const Packet& packet, Outbox& out) {
  const bool on_channel = packet.has(flag::on_channel);
  if (defaults_.policy == Policy::external &&
      (packet.has(flag::create_channel) || (packet.has(flag::reliable) && !on_channel))) {
    ++statistics_[Outcome::corrupt];
    return;
  }
  if (!on_channel) {
    ++statistics_[off_channel_.receive(context(now, out), packet, {*table_, inbox_, from})];
    finish(out);
    return;
  }

  const bool indexed = packet.has(flag::indexed);
  const ChannelKey key = indexed ? ChannelKey::indexed(packet.channel) : ChannelKey::plain(from);
  auto found = slot_of_.find(key);
  if (found == slot_of_.end()) {
    if (indexed || !packet.has(flag::create_channel) || slot_of_.size() >= max_channels) {
      ++statistics_[Outcome::no_channel];
      return;
    }
    found = slot_of_.find(open(now, from, 0, defaults_));
    inbox_.items.push_back({.kind = Received::Kind::channel_created, .from = from, .channel = key});
  }
  with_slot(now, found->second, out, [&](Slot& slot, const Context& lent) {
    slot.channel.receive(lent, packet, {*table_, inbox_, from, key});
  });
}

void Interface::match_replies(std::size_t first_item) {
  std::size_t kept = first_item;
  for (std::size_t i = first_item; i < inbox_.items.size(); ++i) {
    const Received& item = inbox_.items[i];
    if (item.kind == Received::Kind::reply) {
      const auto found = requests_.find(item.request);
      if (found == requests_.end()) continue;
      const Request& request = found->second;
      if (request.channel ? request.channel != item.channel : request.peer != item.from) continue;
      request_deadlines_.erase({request.deadline, item.request});
      requests_.erase(found);
    }
    inbox_.items[kept++] = item;
  }
  inbox_.items.resize(kept);
}

void Interface::prefetch_state() const {
  prefetch_object(table_);
  prefetch_lines<7>(&slot_of_);
}

void Interface::prefetch_first_channel() const {
  if (slot_of_.empty()) return;
  prefetch_line(&*slot_of_.begin());
  timers_.prefetch(0);
  prefetch_line(due_.data());
  if (slots_[0]) prefetch_object(*slots_[0]);
}

void Interface::tick(Time now, Outbox& out) {
  timers_.collect_due(now, due_);
  for (const std::uint32_t slot : due_) {
    auto& [channel, closing] = *slots_[slot];
    if (now >= inactivity_deadline(channel, closing)) {
      inbox_.items.push_back({.kind = Received::Kind::channel_timed_out,
                              .from = channel.peer(),
                              .channel = channel.key()});
      remove(channel.key());
    } else {
      channel.tick(context(now, out));
      review(slot);
    }
  }
  if (off_channel_.next_wake() <= now) off_channel_.tick(context(now, out), inbox_);
  while (!request_deadlines_.empty() && request_deadlines_.begin()->first <= now) {
    const RequestId id = request_deadlines_.extract(request_deadlines_.begin()).value().second;
    inbox_.items.push_back(
        {.kind = Received::Kind::request_failed, .from = requests_[id].peer, .request = id});
    requests_.erase(id);
  }
  finish(out);
}

Time Interface::next_wake() const {
  const Time wake = std::min(timers_.earliest(), off_channel_.next_wake());
  return request_deadlines_.empty() ? wake : std::min(wake, request_deadlines_.begin()->first);
}

}  // namespace squall::mercury
