#include <fmt/format.h>

#include "squall/sim/engine/simulation.hpp"
#include "squall/sim/keys/units.hpp"

namespace squall::sim {

/// False if the run is over before `due`.
bool Simulation::cross_boundary(Time due) {
  if (measuring_) {
    meter_.advance(due, backlog_);
    boundary_ = std::min(meter_.next_boundary(), measure_end_);
    if (due < measure_end_) return true;
    stop_measuring();
  }
  return settling_ && !settling_->is_over_before(due, backlog_ > 0);
}

void Simulation::stop_measuring() {
  measuring_ = false;
  boundary_ = now_ = measure_end_;
  Settling& settling =
      settling_.emplace(now_, in_flight_until_, promises_, tick_, connections_.size());
  reports::Tally& tally = meter_.tally();
  std::map<std::string_view, std::uint64_t> counters;
  for (const Endpoint& endpoint : endpoints_) {
    for (const auto& [name, value] : endpoint.transport->counters()) {
      counters[name] =
          name.starts_with("peak_") ? std::max(counters[name], value) : counters[name] + value;
    }
  }
  tally.counters.insert(counters.begin(), counters.end());
  if (damage_unchecked_ > 0) tally.counters["damage_unchecked"] = damage_unchecked_;
  if (egress_) {
    tally.egress.busy_millionths =
        reports::Spread::of(static_cast<std::uint64_t>(egress_->finish() * 1e6));
    tally.egress.storm_seconds = egress_->storm_seconds();
  }
  for (Connection& connection : connections_) {
    connection.monitor.mark();
    for (Connection::Side& side : connection.sides) {
      side.for_each_ledger([&](const Ledger& ledger) {
        ledger.for_each_outstanding([&](const Entry& entry) { settling.expect(entry.size); });
      });
    }
    tally.digest += scramble(connection.digest + connection.player.client);
    if (!connection.rejected) tally.worst.push_back(connection.player);
  }
  reports::keep_worst(tally.worst);
  if (hooks_.observer) tell({.kind = Happening::Kind::settling});
}

void Simulation::check_arrivals(std::uint32_t client, Direction direction) {
  Connection& connection = connection_of(client);
  Connection::Side& side = connection.sides[direction];
  const Entry* missing = side.held.empty() ? nullptr : &side.held.front();
  bool is_stalled = true;
  side.for_each_ledger([&](const Ledger& ledger) {
    if (missing != nullptr || connection.backlog == 0) return;
    missing = ledger.first_missing();
    is_stalled = missing == nullptr || !ledger.has_passed(*missing);
  });
  if (missing != nullptr && !is_known_to_break("delivery")) {
    const std::string name = name_message(client, direction, *missing);
    violate(
        "delivery", client,
        fmt::format("{} never arrived, though the link was perfect from {} on; {} missing in all",
                    name, in_milliseconds(measure_end_), backlog_));
    if (is_stalled && settling_ && settling_->has_heartbeats())
      violate("liveness", client,
              "the connection stayed open on a perfect link, but stalled at " + name);
  }
  if (const auto count = connection.liveness.stalled(direction);
      count > 0 && !connection.over && !connection.damaged) {
    violate("liveness", client,
            fmt::format("none of the last {} unpromised messages {} client {} arrived, though the "
                        "link withheld nothing",
                        count, direction == up ? "from" : "to", client));
  }
}

void Simulation::check_ending() {
  for (std::uint32_t client = clients_.begin; client < clients_.end; ++client) {
    for (const Direction direction : {up, down}) check_arrivals(client, direction);
  }
  const auto noise = settling_ && backlog_ == 0 ? settling_->unrest() : std::nullopt;
  if (!noise) return;
  violate("quiescence", noise->last_client,
          fmt::format("nothing is left to deliver, but {} datagrams followed on a perfect link, "
                      "the last {} client {}",
                      noise->datagrams, noise->last_direction == up ? "from" : "to",
                      noise->last_client));
}

void Simulation::write_off_the_rest() {
  for (Connection& connection : connections_) {
    for (Connection::Side& side : connection.sides) {
      for (std::size_t i = 0; i < side.held.size(); ++i) write_off(connection, side.held[i]);
      side.for_each_ledger([&](const Ledger& ledger) {
        ledger.for_each_outstanding([&](const Entry& entry) { write_off(connection, entry); });
      });
    }
  }
}

reports::Tally Simulation::collect() {
  if (measuring_) cross_boundary(never);
  check_ending();
  write_off_the_rest();
  return meter_.collect();
}

}  // namespace squall::sim
