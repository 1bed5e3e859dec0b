#include "squall/sim/network/network.hpp"

#include <algorithm>
#include <utility>

#include "squall/core/slots.hpp"

namespace squall::sim {
namespace {

std::uint64_t memory_for(Bytes bytes) {
  constexpr std::uint64_t bookkeeping = 128;
  return bytes.size() + bookkeeping;
}

}  // namespace

Network::Network(Scheduler::Port landings, Scheduler::Port wakings, const Options& options)
    : landings_(landings), wakings_(wakings), options_(options) {
  if (options.gate != nullptr) share(down, *options.gate);
  if (!options.egress || options.gate != nullptr) return;
  egress_ = std::make_unique<Egress>(*options.egress, options.egress_record_ends);
  share(down, *egress_);
}

std::unique_ptr<Line> Network::connect(const BothWays<Path>& paths, std::uint32_t client) const {
  return std::make_unique<Line>(paths, options_.seed, client, shared_);
}

Packet Network::launch(const Label& label, Bytes bytes, std::size_t headers, Stage* const* stages) {
  const std::uint32_t slot = take_slot(slots_, free_slots_);
  if (!slots_[slot]) slots_[slot] = std::make_unique<Datagram>();
  Datagram& datagram = *slots_[slot];
  datagram.label = label;
  datagram.sent = now();
  datagram.fate = {};
  datagram.bytes.assign(bytes.begin(), bytes.end());
  datagram.competitor = 0;
  datagram.slot = slot;
  datagram.pieces = 1;
  bytes_ += memory_for(bytes);
  peak_bytes_ = std::max(peak_bytes_, bytes_);
  return {&datagram, stages, now(), bytes.size() + headers};
}

void Network::send_competing(Line& line, const Label& label, std::uint32_t competitor, Bytes bytes,
                             std::size_t headers) {
  assert(competitor > 0);
  if (bytes_ > options_.max_bytes) return;
  Packet packet = launch(label, bytes, headers, line[label.direction].competitors_stages());
  packet.datagram->competitor = competitor;
  pass(packet);
}

void Network::send(Line& line, const Label& label, Bytes bytes) {
  Link& link = line[label.direction];
  const bool is_full = bytes_ > options_.max_bytes;
  Packet packet = launch(label, bytes, options_.headers, link.stages());
  Datagram& datagram = *packet.datagram;
  datagram.fate.number = link.number_next();
  datagram.order = is_perfect_ ? nullptr : link.settling_order();
  if (is_full) {
    drop(packet, Drop::queue);
  } else if (!is_perfect_) {
    pass(packet);
  } else if (!link.leads_to(label.route.to)) {
    drop(packet, Drop::address);
  } else {
    datagram.fate.copies[datagram.fate.copy_count++].arrives = now() + link.least_delay();
    finish(packet);
  }
}

void Network::drop(const Packet& packet, Drop why) {
  Datagram& datagram = *packet.datagram;
  assert(datagram.pieces > 0 && why != Drop::no);
  Fate& fate = datagram.fate;
  fate = {fate.number, fate.drop == Drop::no ? why : fate.drop, 0, fate.more_fragments};
  if (--datagram.pieces > 0) return;
  datagram.competitor == 0 ? settle(datagram) : release(datagram);
}

void Network::finish(const Packet& packet) {
  Datagram& datagram = *packet.datagram;
  assert(datagram.pieces == 1 && datagram.fate.drop == Drop::no && datagram.fate.copy_count > 0);
  datagram.pieces = datagram.fate.copy_count;
  std::uint32_t landing = 2 * datagram.slot;
  for (const Copy& copy : datagram.fate.arrivals()) {
    assert(copy.arrives >= now());
    last_landing_ = std::max(last_landing_, copy.arrives);
    landings_.schedule(copy.arrives, landing++);
  }
  if (datagram.competitor == 0) settle(datagram);
}

void Network::settle(const Datagram& datagram) {
  datagram.order == nullptr ? settled_.push_back(&datagram)
                            : datagram.order->add(datagram, settled_);
}

Arrival Network::land(std::uint32_t landing) {
  assert(settled_.empty());
  Datagram& datagram = *slots_[landing / 2];
  const Copy& copy = datagram.fate.copies[landing % 2];
  Arrival arrival{datagram.label,
                  datagram.sent,
                  datagram.fate.number,
                  datagram.bytes,
                  copy.flipped_bit == Copy::intact,
                  datagram.pieces == datagram.fate.copy_count};
  if (!arrival.is_intact) arrival.bytes = damaged(datagram, copy);
  if (--datagram.pieces == 0) release(datagram);
  return arrival;
}

[[gnu::noinline]] Bytes Network::damaged(const Datagram& datagram, const Copy& copy) {
  copy.damage(damaged_ = datagram.bytes);
  return damaged_;
}

void Network::release(const Datagram& datagram) {
  bytes_ -= memory_for(datagram.bytes);
  free_slots_.push_back(datagram.slot);
}

std::size_t Network::in_flight() const {
  return static_cast<std::size_t>(std::ranges::count_if(slots_, [](const auto& datagram) {
    return datagram->pieces > 0 && datagram->competitor == 0;
  }));
}

void Network::wake_at(Time time, Stage& stage) {
  assert(time >= now());
  const std::uint32_t event = take_slot(sleepers_, free_sleepers_);
  sleepers_[event] = &stage;
  wakings_.schedule(time, event);
}

void Network::wake(std::uint32_t event) {
  free_sleepers_.push_back(event);
  std::exchange(sleepers_[event], nullptr)->wake(*this);
}

}  // namespace squall::sim
