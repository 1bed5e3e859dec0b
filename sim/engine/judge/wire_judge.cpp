#include "squall/sim/engine/judge/wire_judge.hpp"

#include <fmt/format.h>

#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

std::string name_datagram(const Datagram& datagram) {
  return fmt::format("datagram {} {}", datagram.fate.number,
                     name_way(datagram.label.client, datagram.label.direction));
}

[[gnu::noinline]] void tell_of_oversize(Record& record, const Datagram& datagram, std::size_t mtu) {
  if (record.is_broken("mtu")) return;
  record.violate("mtu", datagram.label.client,
                 fmt::format("{} has {} bytes, over the transport's own limit of {}",
                             name_datagram(datagram), datagram.bytes.size(), mtu));
}

[[gnu::noinline]] void tell_of_overrun(Record& record, const Datagram& datagram, std::uint64_t span,
                                       std::uint32_t window) {
  if (record.standings[datagram.label.client].damaged || record.is_broken("window")) return;
  record.violate(
      "window", datagram.label.client,
      fmt::format("{} puts {} numbers on the wire from the oldest unacknowledged, beyond {}",
                  name_datagram(datagram), span,
                  span > window ? fmt::format("the window of {}", window)
                                : "any window that the peer offered"));
}

bool may_turn_away(const Scenario& scenario) {
  const auto may_fill = [](const Computer& each) { return each.socket_buffer != unlimited_queue; };
  return may_fill(scenario.server.computer) ||
         std::ranges::any_of(scenario.groups, may_fill, &Group::computer) ||
         std::ranges::any_of(scenario.events,
                             [](const Event& event) { return event.effects.moves_client; });
}

}  // namespace

WireJudge::WireJudge(Record& record)
    : record_(record),
      audits_resends_(record.spec.protocol.wire.read != nullptr &&
                      may_turn_away(record.spec.scenario)),
      connections_(record.spec.clients, [&](std::uint32_t /*client*/) {
        return Connection{{record.promises[up].window, record.promises[down].window},
                          WireMonitor(record.spec.protocol.wire)};
      }) {}

std::size_t WireJudge::settled(const Datagram& datagram) {
  const auto& [client, direction, resend, route] = datagram.label;
  const Fate& fate = datagram.fate;
  const std::size_t size = datagram.bytes.size();
  const bool is_watched = record_.is_watched();
  const bool gets_through = note_withholding(datagram);
  Sighting sighting;
  if (record_.spec.protocol.wire.read != nullptr) {
    sighting = connections_[client].monitor.observe(direction, fate.number, datagram.bytes,
                                                    gets_through, is_watched ? &data_ : nullptr);
    allow_for_overtaking(datagram, sighting);
  } else if (resend != Resend::no) {
    sighting = {.retransmits = 1, .resent_bytes = size, .resends_marked = true};
  }
  if (record_.spec.protocol.wire.behind_filters) follow_recoveries(datagram, gets_through);
  if (is_watched) tell_of_sending(datagram);
  check_limits(datagram, sighting);
  record_.meter.carried(datagram, sighting);
  if (audits_resends_) audit_sending(datagram, sighting);

  if (record_.settling && !record_.standings[client].session.is_over()) {
    const Duration delay = fate.drop == Drop::no ? fate.copies[0].arrives - datagram.sent : 0ns;
    record_.settling->sent(
        record_.now(),
        {client, direction, size, delay,
         sighting.retransmits > 0 && sighting.first_transmissions == 0, sighting.resends_marked},
        record_.meter.backlog() > 0);
  }
  if (sighting.retransmits == 0 || !record_.meter.counts(datagram.sent)) return 0;
  return (size + record_.spec.protocol.envelope.headers) * sighting.resent_bytes /
         std::max<std::size_t>(size, 1);
}

/// Once the link is perfect, datagrams pass those still in a queue, which are judged after them.
void WireJudge::allow_for_overtaking(const Datagram& datagram, Sighting& sighting) {
  const std::uint64_t turn = ++connections_[datagram.label.client].judged[datagram.label.direction];
  if (datagram.fate.number == turn) [[likely]]
    return;
  // One that is still unseen may have taken over the oldest packet's data.
  sighting.span = 0;
  sighting.beyond_peer_window = false;
  if (datagram.fate.number < turn && datagram.label.resend == Resend::no)
    sighting = {.first_transmissions = sighting.first_transmissions + sighting.retransmits};
}

[[gnu::noinline]] void WireJudge::follow_recoveries(const Datagram& datagram, bool gets_through) {
  Connection& connection = connections_[datagram.label.client];
  if (!connection.recoveries)
    connection.recoveries = std::make_unique<Recoveries>(record_.spec.protocol.wire);
  if (gets_through) {
    connection.recoveries->follow(datagram.label.direction, datagram.label.route, datagram.bytes,
                                  connection.monitor);
  } else if (datagram.fate.drop == Drop::no) {
    // Damage to a filter's own header may leave whole the acknowledgements within.
    connection.window = {0, 0};
  }
}

void WireJudge::check_recoveries(std::uint32_t client, Direction direction) {
  const auto& recoveries = connections_[client].recoveries;
  const std::uint64_t count = recoveries ? recoveries->false_rebuilds(direction) : 0;
  if (count == 0) return;
  record_.violate("integrity", client,
                  fmt::format("from undamaged parity {}, FEC rebuilt what was never sent, {}",
                              name_way(client, direction), count_of(count, "time")));
}

[[gnu::noinline]] void WireJudge::audit_sending(const Datagram& datagram,
                                                const Sighting& sighting) {
  if (datagram.sent >= record_.spec.scenario.duration) return;
  std::unique_ptr<ResendAudit>& audit = connections_[datagram.label.client].audit;
  if (!audit) audit = std::make_unique<ResendAudit>(record_.spec.protocol.wire);
  audit->hold(datagram, record_.meter.counts(datagram.sent) ? sighting.spurious : 0);
  record_.meter.resends_were_needed(audit->review(datagram.label.direction));
}

[[gnu::noinline]] void WireJudge::audit_landing(const Arrival& arrival, bool was_taken) {
  ResendAudit* const audit = connections_[arrival.label.client].audit.get();
  if (audit == nullptr) return;
  audit->landed(arrival, was_taken);
  record_.meter.resends_were_needed(audit->review(arrival.label.direction));
}

bool WireJudge::note_withholding(const Datagram& datagram) {
  const Fate& fate = datagram.fate;
  const Copy& first = fate.copies[0];
  Standing& standing = record_.standings[datagram.label.client];
  if (fate.drop == Drop::address) {
    standing.liveness.misdirected(record_.now());
  } else if (fate.drop != Drop::no || first.flipped_bit != Copy::intact) {
    standing.liveness.withheld(datagram.sent, record_.now());
  } else if (first.arrives - datagram.sent >= record_.telling_delay) {
    standing.liveness.withheld(datagram.sent, first.arrives);
  }

  bool gets_through = false;
  for (const Copy& copy : fate.arrivals()) {
    if (copy.flipped_bit == Copy::intact) {
      gets_through = true;
    } else if (!record_.promises[opposite(datagram.label.direction)].detects_damage) {
      standing.damaged = true;
      record_.meter.add_to_counter("damage_unchecked");
    }
  }
  return gets_through;
}

void WireJudge::check_limits(const Datagram& datagram, const Sighting& sighting) {
  const std::size_t mtu = record_.promises[datagram.label.direction].mtu;
  if (datagram.bytes.size() > mtu) tell_of_oversize(record_, datagram, mtu);
  const std::uint32_t window = connections_[datagram.label.client].window[datagram.label.direction];
  if (window > 0 && (sighting.span > window || sighting.beyond_peer_window))
    tell_of_overrun(record_, datagram, sighting.span, window);
}

void WireJudge::held_up(std::uint32_t client, Time until) {
  if (until - record_.now() >= record_.telling_delay)
    record_.standings[client].liveness.withheld(record_.now(), until);
}

void WireJudge::arrived(const Arrival& arrival) {
  if (record_.is_watched()) tell_of_landing(Happening::Kind::arrived, arrival);
  if (audits_resends_) audit_landing(arrival, true);
  if (arrival.is_intact)
    record_.liveness_after_stalls(arrival.label.client)
        .arrived(arrival.label.direction, arrival.number, arrival.sent, record_.now());
}

void WireJudge::turned_away(const Arrival& arrival, Drop why) {
  if (record_.is_watched()) tell_of_landing(Happening::Kind::turned_away, arrival, why);
  if (audits_resends_) audit_landing(arrival, false);
  // A datagram counts as dropped by what becomes of its first copy.
  if (arrival.is_first) record_.meter.dropped_on_landing(arrival.sent, why);
  Liveness& liveness = record_.standings[arrival.label.client].liveness;
  why == Drop::address ? liveness.misdirected(record_.now())
                       : liveness.withheld(arrival.sent, record_.now());
}

[[gnu::noinline]] void WireJudge::tell_of_sending(const Datagram& datagram) {
  record_.tell({.kind = Happening::Kind::sent,
                .time = datagram.sent,
                .client = datagram.label.client,
                .direction = datagram.label.direction,
                .route = datagram.label.route,
                .fate = datagram.fate,
                .resend = datagram.label.resend,
                .data = data_,
                .bytes = datagram.bytes});
  data_.clear();
}

[[gnu::noinline]] void WireJudge::tell_of_landing(Happening::Kind kind, const Arrival& arrival,
                                                  Drop drop) const {
  record_.tell({.kind = kind,
                .time = record_.now(),
                .client = arrival.label.client,
                .direction = arrival.label.direction,
                .route = arrival.label.route,
                .fate = {.number = arrival.number, .drop = drop},
                .bytes = arrival.bytes});
}

void WireJudge::widen_window(std::uint32_t client, std::uint32_t window) {
  for (std::uint32_t& known : connections_[client].window)
    known = known == 0 ? 0 : std::max(known, window);
}

void WireJudge::renumber(std::uint32_t client, std::uint32_t channel) {
  Connection& connection = connections_[client];
  connection.monitor.reset(channel, connection.sent);
  if (connection.audit) connection.audit->reset(channel, connection.sent);
}

void WireJudge::mark() {
  for (Connection& connection : connections_) connection.monitor.mark();
}

}  // namespace squall::sim
