#include <fmt/format.h>
#include <xxhash.h>

#include "squall/sim/engine/simulation.hpp"

namespace squall::sim {
namespace {

constexpr std::uint64_t flight_bookkeeping = 128;

std::string name_datagram(const Fate& fate, std::uint32_t client, Direction direction) {
  return fmt::format("datagram {} {} client {}", fate.number, direction == up ? "from" : "to",
                     client);
}

bool is_misdirected(const Flight& flight, const Connection& connection) {
  return flight.direction == down &&
         flight.route.to != client_address(flight.client, connection.moves);
}

}  // namespace

void Simulation::hash(Connection& connection, std::uint64_t kind, Bytes bytes) const {
  // Unseeded, the bytes' hash need not wait for the event before.
  const std::uint64_t event =
      XXH3_64bits(bytes.data(), bytes.size()) + 4 * static_cast<std::uint64_t>(now_.count()) + kind;
  if (measuring_) connection.digest = scramble(connection.digest + event);
}

void Simulation::transmit(const Endpoint& endpoint, const Outbox::Datagram& datagram) {
  const Direction direction = endpoint.sends;
  const std::uint32_t client =
      endpoint.client == Endpoint::many ? client_at(datagram.route.to) : endpoint.client;
  Connection& connection = connections_.at(client - clients_.begin);
  const Route route{
      direction == up ? client_address(client, connection.moves) : datagram.route.from,
      datagram.route.to};
  const Bytes bytes = outbox_.bytes(datagram);
  hash(connection, direction, bytes);

  const Fate fate = decide_fate(connection, direction, route, bytes.size());
  if (hooks_.observer) {
    tell({.kind = Happening::Kind::sent,
          .client = client,
          .direction = direction,
          .route = route,
          .fate = fate,
          .resend = datagram.resend,
          .bytes = bytes});
  }
  note_withholding(connection, fate);
  const Sighting sighting = inspect(client, direction, datagram, fate);
  if (now_ >= 0ns && now_ < scenario_.duration)
    count(connection, direction, bytes.size(), fate, sighting);

  for (const Copy& copy : fate.arrivals()) {
    if (free_flights_.empty()) {
      free_flights_.push_back(static_cast<std::uint32_t>(flights_.size()));
      flights_.emplace_back();
    }
    Flight& flight = flights_[free_flights_.back()];
    flight.route = route;
    flight.sent = now_;
    flight.number = fate.number;
    flight.client = client;
    flight.direction = direction;
    flight.bytes.assign(bytes.begin(), bytes.end());
    flight.is_intact = copy.flipped_bit == Copy::intact;
    flight.is_first =
        (&copy == fate.copies.data()) == (fate.copies[0].arrives <= fate.copies[1].arrives);
    copy.damage(flight.bytes);
    in_flight_until_ = std::max(in_flight_until_, copy.arrives);
    flight_bytes_ += bytes.size() + flight_bookkeeping;
    peak_held_bytes_ = std::max(peak_held_bytes_, flight_bytes_);
    schedule(copy.arrives, Due::arrival, free_flights_.back());
    free_flights_.pop_back();
  }
}

Fate Simulation::decide_fate(Connection& connection, Direction direction, const Route& route,
                             std::size_t size) {
  Link& link = connection.sides[direction].link;
  if (flight_bytes_ > max_held_bytes) return link.skip(Drop::queue);
  Time leaves = now_;
  if (direction == down && egress_ && measuring_) {
    const auto passed = egress_->pass(now_, size + protocol_.headers);
    if (!passed) return link.skip(Drop::egress);
    leaves = *passed;
  }
  if (direction == down && connection.moves > 0 &&
      route.to != client_address(client_at(route.to), connection.moves))
    return link.skip(Drop::address);
  return measuring_ ? link.carry(leaves, size, protocol_.headers) : link.carry_perfectly(now_);
}

void Simulation::note_withholding(Connection& connection, const Fate& fate) const {
  const Copy& first = fate.copies[0];
  if (fate.drop == Drop::address) {
    connection.liveness.misdirected(now_);
  } else if (fate.drop != Drop::no || first.flipped_bit != Copy::intact) {
    connection.liveness.withheld(now_, now_);
  } else if (first.arrives - now_ >= telling_delay_) {
    connection.liveness.withheld(now_, first.arrives);
  }
}

/// Checks the properties that show on the wire.
Sighting Simulation::inspect(std::uint32_t client, Direction direction,
                             const Outbox::Datagram& datagram, const Fate& fate) {
  Connection& connection = connection_of(client);
  const Promises& promises = promises_[direction];
  bool gets_through = false;
  for (const Copy& copy : fate.arrivals()) {
    gets_through = gets_through || copy.flipped_bit == Copy::intact;
    if (copy.flipped_bit == Copy::intact || promises_[opposite(direction)].detects_damage) continue;
    connection.damaged = true;
    ++damage_unchecked_;
  }
  if (datagram.size > promises.mtu && !is_known_to_break("mtu")) {
    violate("mtu", client,
            fmt::format("{} has {} bytes, over the transport's own limit of {}",
                        name_datagram(fate, client, direction), datagram.size, promises.mtu));
  }

  Sighting sighting;
  if (protocol_.wire.read != nullptr) {
    sighting = connection.monitor.observe(direction, outbox_.bytes(datagram), gets_through);
  } else if (datagram.resend != Resend::no) {
    sighting = {.retransmits = 1, .resent_bytes = datagram.size, .resends_marked = true};
  }
  const std::uint32_t window = connection.sides[direction].window;
  if (window > 0 && (sighting.span > window || sighting.beyond_peer_window) &&
      !connection.damaged && !is_known_to_break("window")) {
    violate("window", client,
            fmt::format("{} puts {} numbers on the wire from the oldest unacknowledged, beyond {}",
                        name_datagram(fate, client, direction), sighting.span,
                        sighting.span > window ? fmt::format("the window of {}", window)
                                               : "any window that the peer offered"));
  }
  if (settling_ && !connection.over) {
    const Duration delay = fate.drop == Drop::no ? fate.copies[0].arrives - now_ : 0ns;
    settling_->sent(now_, {client, direction, datagram.size, delay,
                           sighting.retransmits > 0 && sighting.first_transmissions == 0,
                           sighting.resends_marked});
  }
  return sighting;
}

void Simulation::count(Connection& connection, Direction direction, std::size_t size,
                       const Fate& fate, const Sighting& sighting) {
  reports::Wire& wire = meter_.wire();
  const std::size_t packet = size + protocol_.headers + fate.more_fragments * ip_header_size;
  ++wire.datagrams;
  wire.bytes += size;
  wire.ip_bytes += packet;
  wire.first_transmissions += sighting.first_transmissions;
  if (direction == down) meter_.server_sent(packet);
  if (sighting.retransmits > 0) {
    wire.retransmits += sighting.retransmits;
    wire.spurious_retransmits += sighting.spurious;
    connection.player.retransmits += sighting.retransmits;
    if (direction == down && egress_)
      egress_->note_resent((size + protocol_.headers) * sighting.resent_bytes /
                           std::max<std::size_t>(size, 1));
  }
  if (fate.drop != Drop::no) {
    ++wire.dropped;
    wire.dropped_oversize += fate.drop == Drop::oversize ? 1 : 0;
    wire.dropped_queue += fate.drop == Drop::queue ? 1 : 0;
    wire.dropped_egress += fate.drop == Drop::egress ? 1 : 0;
  }
  wire.duplicated += fate.copy_count > 1 ? 1 : 0;
  for (const Copy& copy : fate.arrivals())
    wire.corrupted += copy.flipped_bit != Copy::intact ? 1 : 0;
}

void Simulation::land(std::uint32_t index, bool thawed) {
  const Flight& flight = flights_[index];
  Connection& connection = connection_of(flight.client);
  const Endpoint& endpoint = endpoints_[connection.sides[opposite(flight.direction)].endpoint];
  if (const Time running = when_running(endpoint, now_); running > now_ && !thawed) {
    if (running - now_ >= telling_delay_) connection.liveness.withheld(now_, running);
    schedule(running, Due::thawed, index);
    return;
  }
  flight_bytes_ -= flight.bytes.size() + flight_bookkeeping;
  // A dead address stays dead, so a datagram is dropped if its first copy finds it so.
  if (is_misdirected(flight, connection) && flight.is_first && flight.sent >= 0ns &&
      flight.sent < scenario_.duration)
    ++meter_.wire().dropped;
  if (hooks_.carrier) {
    hooks_.carrier(flight);
  } else {
    arrive(now_, flight);
  }
  free_flights_.push_back(index);
}

/// `flight` may be gone once the transport's output is taken.
void Simulation::arrive(Time now, const Flight& flight) {
  now_ = now;
  Connection& connection = connection_of(flight.client);
  const bool misdirected = is_misdirected(flight, connection);
  if (hooks_.observer) {
    tell({.kind = misdirected ? Happening::Kind::misdirected : Happening::Kind::arrived,
          .client = flight.client,
          .direction = flight.direction,
          .route = flight.route,
          .fate = {.number = flight.number},
          .bytes = flight.bytes});
  }
  if (misdirected) {
    connection.liveness.misdirected(now_);
    return;
  }
  if (flight.is_intact)
    connection.liveness.arrived(flight.direction, flight.number, flight.sent, now_);
  const std::uint32_t index = connection.sides[opposite(flight.direction)].endpoint;
  const Endpoint& endpoint = endpoints_[index];
  arriving_sent_ = flight.sent;
  endpoint.transport->receive(now_ - endpoint.start, flight.route, flight.bytes, outbox_);
  follow_up(index);
}

}  // namespace squall::sim
