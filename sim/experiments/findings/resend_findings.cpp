#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/findings/bursts.hpp"
#include "squall/sim/experiments/findings/rules.hpp"

namespace squall::sim::rules {
namespace {

using reports::percent;
using reports::ratio;

double loss_of(const reports::Crossings& met) { return ratio(met.dropped, met.datagrams()); }

/// The resends that were not needed, for each first transmission.
double wasted_share(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  if (wire.spurious_retransmits < 10 * seen.tally.runs) return 0;
  return ratio(wire.spurious_retransmits, wire.first_transmissions);
}

std::string tell_of_waste(const Evidence& seen) {
  return fmt::format(
      "{} of {} resends repeated data that had arrived or was on its way, adding {} to what was "
      "sent.",
      seen.tally.wire.spurious_retransmits, seen.tally.wire.retransmits,
      percent(wasted_share(seen)));
}

/// Of the directions in which ACKs travel, the one that loses most.
Direction worst_for_acks(const Evidence& seen) {
  const auto carries_acks = [&](Direction direction) {
    const auto is_acknowledged = [&](const Flow& flow) { return seen.resends(flow); };
    return seen.demand(opposite(direction), is_acknowledged).bits_per_second > 0;
  };
  if (!carries_acks(up) || !carries_acks(down)) return carries_acks(up) ? up : down;
  return loss_of(seen.link.up) > loss_of(seen.link.down) ? up : down;
}

/// Twice what the loss of ACKs would bring about if each had to get through itself.
bool is_explained_by_lost_acks(const Evidence& seen) {
  const reports::Crossings& met = seen.met(worst_for_acks(seen));
  // Any datagram that a full socket or a dead address turned away may have held ACKs.
  const std::uint64_t turned_away =
      seen.tally.wire.dropped - seen.link.up.dropped - seen.link.down.dropped;
  const double lost = ratio(met.dropped + turned_away, met.datagrams());
  return (wasted_share(seen) - 0.1) * (1 - lost) <= 2 * lost;
}

bool reorders(const Evidence& seen) {
  return ratio(seen.link.up.overtaking + seen.link.down.overtaking, seen.tally.wire.datagrams) >
         0.005;
}

/// What else makes an ACK late, if anything does.
std::string tell_of_late_acks(const Evidence& seen) {
  if (reorders(seen)) return "The link reorders datagrams, and one that is overtaken looks lost.";
  const auto falters = [](const Computer& each) { return !each.is_punctual(); };
  if (seen.any_computer(up, falters) || seen.any_computer(down, falters))
    return "A computer stalls or ticks late, which holds its ACKs back.";
  std::string told;
  double widest = 5;
  for (const Way& way : seen.ways) {
    if (way.met.delay.total == 0) continue;
    const double least = way.met.delay.quantile(0);
    const double high = way.met.delay.quantile(0.99);
    if (high - 1.1 * least <= widest) continue;
    widest = high - 1.1 * least;
    told = fmt::format(
        "The delay {} varies from {:.0f} to {:.0f} ms, and a late ACK looks like a loss.", way.name,
        least, high);
  }
  return told;
}

}  // namespace

Remark slow_recovery(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  if (wire.dropped == wire.dropped_oversize || wire.retransmits == 0 ||
      !bottleneck_queue(seen).words.empty())
    return {};
  const auto p99 = [](const reports::Traffic& traffic) {
    return traffic.latency.total == 0 ? 0 : traffic.latency.quantile(0.99);
  };
  const auto slowest_flow = std::ranges::max_element(seen.tally.flows, {}, p99);
  const Direction direction =
      seen.scenario.flows[static_cast<std::size_t>(slowest_flow - seen.tally.flows.begin())]
          .direction;
  const Advice& advice = seen.protocol.guidance.advice[direction];
  const Duration allowed =
      std::max(Duration(2 * seen.scenario.deadlines.back().ns), advice.recovery_floor);
  if (advice.recovery.cause.empty() || p99(seen.tally.all) <= milliseconds_of(allowed)) return {};

  const auto slowest_group = std::ranges::max_element(
      seen.tally.groups, {}, [&](const reports::Group& group) { return p99(group.traffic); });
  const Group& group =
      seen.scenario.groups[static_cast<std::size_t>(slowest_group - seen.tally.groups.begin())];
  for (const Way& way : seen.ways) {
    if (&way.group != &group || way.direction != direction || way.met.delay.total == 0) continue;
    // The trip itself, and two round trips to repair a loss.
    const double path = way.met.delay.quantile(0.5);
    if (p99(slowest_group->traffic) <= 5 * path || way.met.dropped == 0) break;
    return seen.advise_if_room(
        fmt::format(
            "With {} of datagrams lost {}, p99 is {:.0f} ms on a path that takes {:.0f} ms.",
            percent(loss_of(way.met)), way.name, p99(slowest_group->traffic), path),
        advice.recovery);
  }
  return {};
}

Remark lost_acks(const Evidence& seen) {
  const Direction back = worst_for_acks(seen);
  const double lost = loss_of(seen.met(back));
  if (lost < 0.2 || wasted_share(seen) < 0.1) return {};
  return joined_sentences(
      fmt::format("{} of datagrams {} were lost, and the ACKs in them. A sender cannot tell lost "
                  "ACKs from lost data, so it resends, and its window stays taken meanwhile: {}",
                  percent(lost), back == up ? "up" : "down", tell_of_waste(seen)),
      tell_of_late_acks(seen));
}

Remark spurious_retransmits(const Evidence& seen) {
  if (is_explained_by_lost_acks(seen) || !lost_acks(seen).words.empty()) return {};
  const Advice& advice = seen.protocol.guidance.advice[opposite(worst_for_acks(seen))];
  std::string cause = tell_of_late_acks(seen);
  if (cause.empty())
    cause =
        "The link's delay is steady, so the timer runs out before the other end has sent its ACK.";
  return seen.advise(tell_of_waste(seen),
                     {cause, reorders(seen) ? advice.reordering : advice.early_resends});
}

Remark retransmission_storm(const Evidence& seen) {
  const reports::Egress& egress = seen.tally.egress;
  if (egress.storm_seconds == 0) return {};
  Counsel counsel{seen.protocol.guidance.advice[down].congestion,
                  "Give the server more egress; squall explain tries settings that resend less."};
  if (!is_egress_to_blame(seen))
    counsel.remedy = "More egress would only move the loss to the clients' links.";
  return seen.advise(
      fmt::format("For {:.1f} s of each run the egress was at least 95% busy, with half or more of "
                  "what it was offered being resends; it dropped {} of what was offered.",
                  ratio(egress.storm_seconds, seen.tally.runs),
                  percent(seen.share_dropped_at_egress())),
      counsel);
}

}  // namespace squall::sim::rules
