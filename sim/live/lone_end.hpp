#pragma once

#include "squall/sim/live/live.hpp"

namespace squall::sim {

/// The socket, ticks and counts of one end that runs alone.
class LoneEnd {
 public:
  LoneEnd(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed)
      : tick(protocol.own_tick.value_or(scenario.tick)),
        meter(scenario, seed),
        headers_(protocol.headers) {}

  /// Puts the outbox's datagrams on the socket, and hands on its deliveries and notices.
  void flush(
      const std::function<void(const Outbox::Delivery&, Bytes)>& take,
      const std::function<void(const Notice&)>& heed = [](const Notice&) {}) {
    const Outbox done = std::exchange(outbox, {});
    for (const Outbox::Datagram& datagram : done.datagrams()) {
      network.send(socket, datagram.route.to, done.bytes(datagram));
      count(datagram.size);
      meter.wire().retransmits += datagram.resend == Resend::no ? 0 : 1;
    }
    for (const Outbox::Delivery& delivery : done.deliveries()) take(delivery, done.bytes(delivery));
    for (const Notice& notice : done.notices()) heed(notice);
  }
  void count(std::size_t size) {
    ++meter.wire().datagrams;
    meter.wire().bytes += size;
    meter.wire().ip_bytes += size + headers_;
  }
  /// Whether a tick is due. If so, the next one is set.
  bool take_tick() {
    if (network.now() < next_tick) return false;
    next_tick = round_up(network.now() + 1ns, tick);
    return true;
  }
  void add_counters(const Transport& transport) {
    for (const auto& [name, value] : transport.counters())
      reports::add_count(meter.tally().counters, std::string(name), value);
  }

  Duration tick;
  Time next_tick{};
  Sockets network;
  Sockets::Socket socket = 0;
  Outbox outbox;
  Meter meter;

 private:
  std::size_t headers_;
};

}  // namespace squall::sim
