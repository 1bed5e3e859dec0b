#include "squall/sim/network/link_stages.hpp"

#include <algorithm>

#include "squall/sim/network/network.hpp"

namespace squall::sim {

void WaitStage::take(Packet& packet, Network& network) {
  if (waiting_.empty()) network.wake_at(std::max(packet.at, network.now()), *this);
  waiting_.push_back(packet);
}

void WaitStage::wake(Network& network) {
  for (; !waiting_.empty() && waiting_.front().at <= network.now(); waiting_.pop_front()) {
    waiting_.front().at = network.now();
    network.pass(waiting_.front());
  }
  if (!waiting_.empty()) network.wake_at(waiting_.front().at, *this);
}

void Entrance::take(Packet& packet, Network& network) {
  if (!leads_to(packet.datagram->label.route.to)) {
    network.drop(packet, Drop::address);
    return;
  }
  weather_.advance(packet.at);
  if (packet.size <= weather_->mtu) {
    network.pass(packet);
  } else if (weather_->fragment_oversize) {
    fragment(packet, network);
  } else {
    network.drop(packet, Drop::oversize);
  }
}

[[gnu::noinline]] void Entrance::fragment(const Packet& packet, Network& network) const {
  const std::size_t room = weather_->mtu - ip_header_size;
  for (std::size_t left = packet.size - ip_header_size; left > 0;) {
    const std::size_t taken = left <= room ? left : room / 8 * 8;
    left -= taken;
    if (left > 0) {
      ++packet.datagram->pieces;
      ++packet.datagram->fate.more_fragments;
    }
    Packet piece = packet;
    piece.size = taken + ip_header_size;
    network.pass(piece);
  }
}

void QueueStage::take(Packet& packet, Network& network) {
  if (const Capacity& capacity = weather_->capacity; capacity.limited()) {
    const auto leaves = bottleneck_.pass(packet.at, packet.size, capacity, weather_->queue_limit());
    if (!leaves) {
      network.drop(packet, Drop::queue);
      return;
    }
    packet.at = *leaves;
  }
  network.pass(packet);
}

void LossStage::take(Packet& packet, Network& network) {
  should_drop() ? network.drop(packet, Drop::loss) : network.pass(packet);
}

[[gnu::always_inline]] inline bool LossStage::should_drop() {
  const Loss& loss = weather_->loss;
  if (loss.to_bad == 0) return random_.chance(loss.when_good);
  if (!in_bad_state_) {
    in_bad_state_ = random_.chance(loss.to_bad / (loss.to_bad + loss.to_good));
  } else {
    in_bad_state_ = *in_bad_state_ ? !random_.chance(loss.to_good) : random_.chance(loss.to_bad);
  }
  return random_.chance(*in_bad_state_ ? loss.when_bad : loss.when_good);
}

void Defragmenter::take(Packet& packet, Network& network) {
  Datagram& datagram = *packet.datagram;
  if (datagram.pieces > 1) {
    --datagram.pieces;
  } else if (datagram.fate.drop != Drop::no) {
    network.drop(packet, datagram.fate.drop);
  } else {
    network.pass(packet);
  }
}

void DelayStage::take(Packet& packet, Network& network) {
  Fate& fate = packet.datagram->fate;
  const Time drawn = unhindered(packet.at, random_);
  const Time arrives = in_order(drawn);
  fate.copies[fate.copy_count++].arrives = arrives;
  fate.kept_in_order = weather_->delay_follows_time() ? 0ns : arrives - drawn;
  network.pass(packet);
}

Time DelayStage::unhindered(Time at, Random& random) {
  return weather_->delay_follows_time() ? varied(at) : at + weather_->delay.draw(random);
}

[[gnu::noinline]] Time DelayStage::varied(Time at) { return varying().arrival(at); }

Time DelayStage::in_order(Time arrives) {
  last_arrival_ = std::max(last_arrival_, arrives);
  return weather_->keep_order ? last_arrival_ : arrives;
}

VaryingDelay& DelayStage::varying() {
  const Delay& delay = weather_->delay;
  for (VaryingDelay& known : varying_) {
    if (known.is_of(delay, weather_->keep_order)) return known;
  }
  return varying_.emplace_back(delay, weather_->keep_order,
                               (delay.both_ways ? both_ways_ : one_way_).named("varying delay"));
}

MishapStage::MishapStage(const Weather& weather, DelayStage& delay, const Random& random)
    : weather_(weather),
      delay_(delay),
      duplicate_(random.named("duplicate")),
      corrupt_(random.named("corrupt")),
      reorder_(random.named("reorder")),
      copy_(random.named("copy")) {}

void MishapStage::take(Packet& packet, Network& network) {
  Fate& fate = packet.datagram->fate;
  const std::size_t size = packet.datagram->bytes.size();
  const auto damage_and_hold = [&](Copy& copy, Random& corrupt, Random& reorder) {
    if (size > 0 && corrupt.chance(weather_->corrupt))
      copy.flipped_bit = static_cast<std::uint32_t>(corrupt.below(8 * size));
    if (reorder.chance(weather_->reorder.share)) copy.arrives += weather_->reorder.by;
  };
  damage_and_hold(fate.copies[0], corrupt_, reorder_);
  if (duplicate_.chance(weather_->duplicate)) {
    fate.copies[fate.copy_count++].arrives = delay_.arrival(packet.at, copy_);
    damage_and_hold(fate.copies[1], copy_, copy_);
  }
  network.pass(packet);
}

void ScriptStage::take(Packet& packet, Network& network) {
  Fate& fate = packet.datagram->fate;
  for (; !upcoming_.empty() && upcoming_[0].datagram <= fate.number;
       upcoming_ = upcoming_.subspan(1))
    active_.push_back(upcoming_.data());
  std::erase_if(active_, [&](const ScriptedFault* fault) {
    return fault->datagram + fault->count <= fate.number;
  });

  const Time on_time = fate.copies[0].arrives;
  const auto bits = static_cast<std::uint32_t>(8 * packet.datagram->bytes.size());
  const auto within = [&](std::uint32_t bit) { return bits == 0 ? Copy::intact : bit % bits; };
  for (const ScriptedFault* fault : active_) {
    switch (fault->action) {
      case ScriptedFault::Action::drop:
        network.drop(packet, Drop::script);
        return;
      case ScriptedFault::Action::duplicate:
        fate.copy_count = 2;
        fate.copies[1] = {on_time + fault->by, fault->bit ? within(*fault->bit) : Copy::intact};
        break;
      case ScriptedFault::Action::corrupt:
        fate.copies[0].flipped_bit = within(fault->bit.value_or(bits - 1));
        break;
      case ScriptedFault::Action::delay:
        fate.copies[0].arrives += fault->by;
        break;
    }
  }
  network.pass(packet);
}

}  // namespace squall::sim
