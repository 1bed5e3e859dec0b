#include <fmt/format.h>

#include "squall/sim/engine/simulation.hpp"
#include "squall/sim/scenario/units.hpp"

namespace squall::sim {
namespace {

/// A protocol with heartbeats never falls silent. This long without a resend is its end.
constexpr Duration quiet_spell = 5s;

}  // namespace

/// False if the run is over before `due`.
bool Simulation::cross_boundary(Time due) {
  if (measuring_) {
    meter_.advance(due, backlog_);
    boundary_ = std::min(meter_.next_boundary(), measure_end_);
    if (due < measure_end_) return true;
    stop_measuring();
  }
  if (due == never || due > last_progress_ + patience()) return false;
  if (backlog_ > 0) return true;
  const bool keeps_alive = promises_[up].keepalive || promises_[down].keepalive;
  if (keeps_alive && due > std::max(last_progress_, last_noise_) + quiet_spell) return false;
  return noise_ <= 100'000 + 1000 * connections_.size();
}

void Simulation::stop_measuring() {
  measuring_ = false;
  boundary_ = now_ = last_progress_ = measure_end_;
  reports::Tally& tally = meter_.tally();
  std::map<std::string_view, std::uint64_t> counters;
  for (const Endpoint& endpoint : endpoints_) {
    for (const auto& [name, value] : endpoint.transport->counters()) {
      counters[name] =
          name.starts_with("peak_") ? std::max(counters[name], value) : counters[name] + value;
    }
  }
  tally.counters.insert(counters.begin(), counters.end());
  if (refused_while_open_ > 0) tally.counters["refused_while_open"] = refused_while_open_;
  if (damage_unchecked_ > 0) tally.counters["damage_unchecked"] = damage_unchecked_;
  if (egress_) {
    tally.egress.busy_millionths =
        reports::Spread::of(static_cast<std::uint64_t>(egress_->finish() * 1e6));
    tally.egress.storm_seconds = egress_->storm_seconds();
  }
  for (Connection& connection : connections_) {
    connection.monitor.mark();
    tally.digest += scramble(connection.digest + connection.player.client);
    if (!connection.rejected) tally.worst.push_back(connection.player);
  }
  reports::keep_worst(tally.worst);
  if (hooks_.observer) tell({.kind = Happening::Kind::settling});
}

/// Back-off is no stall: a timer may have grown to about the length of the run, and grows again.
Duration Simulation::patience() const {
  return std::max(promises_[up].patience, promises_[down].patience) + 3 * (measure_end_ + 1s) +
         4 * Delay::longest;
}

void Simulation::check_ending() {
  for (std::uint32_t client = clients_.begin; client < clients_.end && backlog_ > 0; ++client) {
    for (const Direction direction : {up, down}) {
      Connection::Side& side = connection_of(client).sides[direction];
      const Entry* missing = side.held.empty() ? nullptr : &side.held.front();
      for (std::uint32_t channel = 1;
           missing == nullptr && channel <= std::max(protocol_.channels, 1U); ++channel) {
        missing = side.ledger(channel).first_missing();
      }
      if (missing == nullptr || is_known_to_break("delivery")) continue;
      violate(
          "delivery", client,
          fmt::format("{} never arrived, though the link was perfect from {} on; {} missing in all",
                      name_message(client, direction, *missing), in_milliseconds(measure_end_),
                      backlog_));
    }
  }
  const bool cut_short = noise_ > 100'000 + 1000 * connections_.size();
  if (backlog_ == 0 && (cut_short || last_noise_ > last_progress_ + patience() / 2)) {
    const auto [client, direction] = last_noisy_;
    violate("quiescence", client,
            fmt::format("every message has arrived, but {} datagrams followed on a perfect link, "
                        "the last {} client {}",
                        noise_, direction == up ? "from" : "to", client));
  }
}

reports::Tally Simulation::collect() {
  if (measuring_) cross_boundary(never);
  check_ending();
  return meter_.collect();
}

}  // namespace squall::sim
