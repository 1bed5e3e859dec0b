#include "squall/core/filter_layer.hpp"

#include <algorithm>

namespace squall {

SendResult FilterLayer::send(Time now, const Message& message, Outbox& out) {
  const SendResult result = inner_->send(now, message, from_inner_);
  pass_out(now, out);
  return result;
}

void FilterLayer::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  on_incoming(now, route, datagram, out);
  pass_out(now, out);
}

void FilterLayer::tick(Time now, Outbox& out) {
  // What was held is older than anything that this tick makes.
  if (now >= next_timer()) on_timer(now, out);
  inner_->tick(now, from_inner_);
  pass_out(now, out);
}

void FilterLayer::command(Time now, const Command& command, Outbox& out) {
  inner_->command(now, command, from_inner_);
  pass_out(now, out);
}

void FilterLayer::on_alarm(Time now, Outbox& out) {
  if (now >= next_timer()) on_timer(now, out);
  if (now >= inner_->next_alarm()) inner_->on_alarm(now, from_inner_);
  pass_out(now, out);
}

Time FilterLayer::next_alarm() const { return std::min(inner_->next_alarm(), next_timer()); }

Time FilterLayer::next_wake() const { return std::min(inner_->next_wake(), next_timer()); }

void FilterLayer::pass_out(Time now, Outbox& out) {
  for (const auto& datagram : from_inner_.datagrams())
    on_outgoing(now, datagram.route, from_inner_.bytes(datagram), datagram.resend, out);
  for (const auto& delivery : from_inner_.deliveries())
    out.deliver(from_inner_.bytes(delivery), delivery.peer, delivery.channel);
  for (const Notice& notice : from_inner_.notices()) out.notify(notice);
  from_inner_.clear();
}

}  // namespace squall
