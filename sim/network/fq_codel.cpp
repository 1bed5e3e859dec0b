#include "squall/sim/network/fq_codel.hpp"

#include <algorithm>

#include "squall/sim/network/network.hpp"

namespace squall::sim {

void FqCodelStage::take(Packet& packet, Network& network) {
  const std::size_t index = flow_of(packet);
  Flow& flow = flows_[index];
  flow.queue.push(packet);
  bytes_ += packet.size;
  if (!flow.has_turn) {
    flow.has_turn = true;
    flow.credit = quantum;
    new_flows_.push_back(index);
  }
  make_room(network);
  if (!sending_) send_next(network.now(), network);
}

void FqCodelStage::wake(Network& network) {
  if (!sending_) return;
  Packet sent = *sending_;
  sending_.reset();
  const Time wire_free = sent.at;
  weather_.advance(network.now());
  // A real clock wakes it late, which must not cost the wire any capacity.
  sent.at = network.now();
  network.pass(sent);
  send_next(wire_free, network);
}

std::size_t FqCodelStage::flow_of(const Packet& packet) {
  const std::uint32_t competitor = packet.datagram->competitor;
  const auto index = static_cast<std::size_t>(
      std::ranges::find(flows_, competitor, &Flow::competitor) - flows_.begin());
  if (index == flows_.size()) flows_.push_back({competitor});
  return index;
}

/// The flow that holds the most loses its oldest.
void FqCodelStage::make_room(Network& network) {
  while (weather_->capacity.limited() && bytes_ > weather_->queue_limit()) {
    const auto fattest =
        std::ranges::max_element(flows_, {}, [](const Flow& flow) { return flow.queue.bytes(); });
    const Packet dropped = fattest->queue.pop_oldest();
    bytes_ -= dropped.size;
    network.drop(dropped, Drop::queue);
  }
}

std::optional<Packet> FqCodelStage::next_packet(Network& network) {
  while (!new_flows_.empty() || !old_flows_.empty()) {
    const bool is_new = !new_flows_.empty();
    Ring<std::size_t>& line = is_new ? new_flows_ : old_flows_;
    const std::size_t index = line.front();
    Flow& flow = flows_[index];
    if (flow.credit <= 0) {
      flow.credit += quantum;
    } else if (const auto packet = flow.queue.pop(network, bytes_)) {
      flow.credit -= static_cast<std::int64_t>(packet->size);
      return packet;
    } else {
      // An emptied new flow goes round once, so that it cannot starve the old ones.
      flow.has_turn = is_new && !old_flows_.empty();
    }
    line.pop_front();
    if (flow.has_turn) old_flows_.push_back(index);
  }
  return std::nullopt;
}

void FqCodelStage::send_next(Time from, Network& network) {
  while (auto packet = next_packet(network)) {
    const Capacity& capacity = weather_->capacity;
    if (capacity.limited()) {
      packet->at = wire_.serve(std::max(from, packet->at), packet->size, capacity);
      network.wake_at(std::max(packet->at, network.now()), *this);
      sending_ = packet;
      return;
    }
    packet->at = network.now();
    network.pass(*packet);
  }
}

}  // namespace squall::sim
