#include "squall/core/session/service.hpp"

#include "squall/core/slots.hpp"

namespace squall::session {

Service::Service(const Options& options, const Placement& placement, Admission admit)
    : options_(options), placement_(placement), admit_(std::move(admit)) {}

bool Service::open(Time now, Peer id, std::uint32_t conv, Address to, Outbox& out) {
  if (slot_of_conv_.contains(conv) || closed_convs_.contains(conv)) return false;
  const std::uint32_t slot = add(now, conv, to);
  bind(context(now, out), slot, id);
  slots_[slot]->session.greet(context(now, out), {id, 0});
  review(slot);
  return true;
}

SendResult Service::send(Time now, const Message& message, Outbox& out) {
  const auto found = slot_of_peer_.find(message.peer);
  if (!found) return SendResult::not_ready;
  const bool accepted = slots_[*found]->session.send(context(now, out), message, scratch_);
  review(*found);
  return accepted ? SendResult::accepted : SendResult::refused;
}

std::size_t Service::broadcast(Time now, Bytes message, Outbox& out) {
  std::size_t count = 0;
  for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot] &&
        slots_[slot]->session.send(context(now, out), MessageType::game, message, scratch_)) {
      review(slot);
      ++count;
    }
  }
  return count;
}

void Service::close(Time now, Peer id, Outbox& out) {
  if (const auto found = slot_of_peer_.find(id)) {
    slots_[*found]->session.close(context(now, out));
    review(*found);
  }
}

void Service::retune(Time now, Peer id, const Retuning& retuning) {
  if (const auto found = slot_of_peer_.find(id)) {
    slots_[*found]->session.retune(now, retuning);
    review(*found);
  }
}

const Session* Service::find(Peer id) const {
  const auto found = slot_of_peer_.find(id);
  return found ? &slots_[*found]->session : nullptr;
}

void Service::command(Time now, const Command& command, Outbox& /*out*/) {
  if (command.kind == Command::Kind::retune) retune(now, command.peer, command.retuning);
}

template <class Frame>
void Service::take_side_frame(const Context& context, Address from, const Frame& frame) {
  const auto found = slot_of_conv_.find(frame.conv);
  if (!found || slots_[*found]->pending_order != 0) {
    ++statistics_.late_frames;
    return;
  }
  slots_[*found]->session.input(context, from, frame);
  review(*found);
}

void Service::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  if (const auto bare = options_.bare_unreliable ? BareFrame::read(datagram) : std::nullopt) {
    take_side_frame(context(now, out), route.from, *bare);
    return;
  }
  statistics_.bad_frames += for_each_frame(
      datagram,
      [&](std::uint32_t conv, Bytes kcp_bytes) {
        take_frame(context(now, out), route.from, conv, kcp_bytes);
      },
      [&](const PathFrame& frame) { take_side_frame(context(now, out), route.from, frame); });
}

void Service::take_frame(const Context& context, Address from, std::uint32_t conv,
                         Bytes kcp_bytes) {
  const auto found = slot_of_conv_.find(conv);
  if (found && slots_[*found]->pending_order == 0) {
    slots_[*found]->session.input(context, from, kcp_bytes);
    review(*found);
  } else if (closed_convs_.contains(conv)) {
    ++statistics_.late_frames;
  } else {
    take_pending(context, from, conv, kcp_bytes);
  }
}

void Service::take_pending(const Context& context, Address from, std::uint32_t conv,
                           Bytes kcp_bytes) {
  // A pending session has acknowledged nothing, so a true client resends whatever is dropped here.
  if (const auto found = slot_of_conv_.find(conv);
      found && slots_[*found]->pending_bytes > options_.max_pending_bytes) {
    remove(*found);
  }
  const auto known = slot_of_conv_.find(conv);
  const std::uint32_t slot = known ? *known : add_pending(context.now, conv, from);
  slots_[slot]->pending_bytes += kcp_bytes.size();
  slots_[slot]->session.input(context, from, kcp_bytes);
  if (const auto hello = slots_[slot]->session.take_hello()) judge(context, slot, *hello);
  review(slot);
}

/// Whether a later attempt has overtaken this hello. That is forgotten after a timeout, since a
/// client that restarts counts from 0 again.
bool Service::is_outdated(Time now, Hello hello) const {
  if (const Session* present = find(hello.id)) return hello.attempt < present->hello().attempt;
  const auto closed = last_closed_.find(hello.id);
  return closed != last_closed_.end() && hello.attempt < closed->second.attempt &&
         now < closed->second.heard + options_.timeout;
}

void Service::judge(const Context& context, std::uint32_t slot, Hello hello) {
  Slot& candidate = *slots_[slot];
  if (is_outdated(context.now, hello) || !admit_(hello.id)) {
    candidate.session.reject(context);
    return;
  }
  pending_.erase({std::exchange(candidate.pending_order, 0), slot});
  bind(context, slot, hello.id);
  candidate.session.welcome(context, hello);
}

void Service::bind(const Context& context, std::uint32_t slot, Peer id) {
  if (const auto old = slot_of_peer_.find(id)) {
    slots_[*old]->session.abandon(context, Notice::Kind::closed);
    remove(*old);
  }
  slot_of_peer_.add(id, slot);
}

void Service::prefetch_state(Peer peer) const {
  if (const auto found = slot_of_peer_.find(peer)) {
    prefetch_object(*slots_[*found]);
    timers_.prefetch(*found);
  }
}

void Service::prefetch_buffers(Peer peer, Call call) const {
  if (const Session* session = find(peer)) {
    session->kcp().prefetch_buffers(call);
    if (call != Call::send) slot_of_conv_.prefetch(session->conv());
  }
}

SQUALL_ALWAYS_INLINE inline void Service::prefetch_due(std::size_t turn) const {
  constexpr std::size_t lead = 4;
  if (turn + 2 * lead >= due_.size()) return;
  if (const auto& later = slots_[due_[turn + 2 * lead]]) prefetch_object(*later);
  if (const auto& sooner = slots_[due_[turn + lead]])
    sooner->session.kcp().prefetch_buffers(Call::tick);
}

void Service::tick(Time now, Outbox& out) {
  // Every slot's timer is due by `never`, so polling takes them all.
  timers_.collect_due(options_.scheduler == Scheduler::poll ? never : now, due_);
  for (std::size_t turn = 0; turn < due_.size(); ++turn) {
    prefetch_due(turn);
    const std::uint32_t slot = due_[turn];
    if (!slots_[slot]) continue;
    slots_[slot]->session.tick(context(now, out));
    review(slot);
  }
}

Time Service::next_wake() const {
  return options_.scheduler == Scheduler::poll && !slot_of_conv_.empty() ? 0ns : timers_.earliest();
}

std::uint32_t Service::add(Time now, std::uint32_t conv, Address peer) {
  const std::uint32_t slot = take_slot(slots_, free_slots_);
  slots_[slot] = std::make_unique<Slot>(
      Slot{{conv, {placement_.route.from, peer}, options_, placement_.tick, now}});
  slot_of_conv_.add(conv, slot);
  return slot;
}

std::uint32_t Service::add_pending(Time now, std::uint32_t conv, Address peer) {
  if (!pending_.empty() && pending_.size() >= options_.max_pending)
    remove(pending_.begin()->second);
  const std::uint32_t slot = add(now, conv, peer);
  slots_[slot]->pending_order = ++pending_opened_;
  pending_.emplace(pending_opened_, slot);
  return slot;
}

void Service::review(std::uint32_t slot) {
  const Session& session = slots_[slot]->session;
  if (session.state() == Session::State::over) {
    remove(slot);
  } else {
    timers_.set(slot, session.next_wake(options_));
  }
}

void Service::remove(std::uint32_t slot) {
  const std::unique_ptr<Slot> removed = std::move(slots_[slot]);
  const std::uint32_t conv = removed->session.conv();
  slot_of_conv_.erase(conv);
  timers_.set(slot, never);
  free_slots_.push_back(slot);
  if (removed->pending_order != 0) {
    pending_.erase({removed->pending_order, slot});
    ++statistics_.pending_dropped;
    return;
  }
  const Hello hello = removed->session.hello();
  slot_of_peer_.erase(hello.id);
  closed_convs_.insert(conv);
  closed_order_.push_back({conv, hello.id});
  last_closed_[hello.id] = {conv, hello.attempt, removed->session.last_heard()};
  if (closed_order_.size() > options_.remembered_convs) {
    const auto [oldest_conv, oldest_id] = closed_order_.front();
    closed_convs_.erase(oldest_conv);
    if (last_closed_.at(oldest_id).conv == oldest_conv) last_closed_.erase(oldest_id);
    closed_order_.pop_front();
  }
}

}  // namespace squall::session
