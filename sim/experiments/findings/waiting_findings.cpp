#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/bursts.hpp"
#include "squall/sim/experiments/findings/rules.hpp"

namespace squall::sim::rules {
namespace {

using reports::percent;
using reports::ratio;

bool has_long_queue(const Way& way) {
  return way.met.delay.total > 0 && std::ranges::none_of(way.path().outages, &Outage::holds) &&
         way.met.delay.mean() >= 1.5 * way.unloaded_ms() + 20;
}

std::string rate_text(double bits_per_second) {
  return bits_per_second < 1e6 ? fmt::format("{:.0f} kbit/s", bits_per_second / 1e3)
                               : fmt::format("{:.1f} Mbit/s", bits_per_second / 1e6);
}

/// The longest that a message waits for its sender's tick.
Duration sending_wait(const Evidence& seen, const Flow& flow, Direction direction) {
  const Advice& advice = seen.protocol.guidance.advice[direction];
  if (flow.reliability == Reliability::unreliable && advice.largest_bare_message) return 0ns;
  if (!advice.sends_every) return 0ns;
  const auto leaves_at_once = [&](const Computer& sender) {
    return direction == flow.direction && is_made_on_ticks(flow, sender) &&
           *advice.sends_every <= sender.tick;
  };
  const bool none_waits = direction == down ? leaves_at_once(seen.scenario.server.computer)
                                            : std::ranges::all_of(seen.scenario.groups,
                                                                  leaves_at_once, &Group::computer);
  return none_waits ? 0ns : std::max(*advice.sends_every, seen.tick(direction));
}

Duration reading_wait(const Evidence& seen, Direction direction) {
  const bool reads_on_ticks = seen.any_computer(opposite(direction), [](const Computer& each) {
    return each.reads != Computer::reads_on_arrival;
  });
  return reads_on_ticks ? seen.tick(opposite(direction)) : 0ns;
}

/// A flow that is late by more than the link, the ticks and the repair of losses account for.
struct HeldFlow {
  const Flow* flow = nullptr;
  double share = 0;  ///< Of its messages, those that took `latency_ms` or more.
  double latency_ms = 0;
  double link_ms = 0;
};

std::optional<HeldFlow> held_flow(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  const auto falters = [](const Computer& each) {
    return !each.is_punctual() || each.has_limited_socket();
  };
  const double harmed = ratio(wire.dropped + wire.corrupted, wire.datagrams);
  if (harmed > 0.05 || !seen.scenario.events.empty() || seen.any_computer(up, falters) ||
      seen.any_computer(down, falters) || seen.link.up.delay.total == 0 ||
      seen.link.down.delay.total == 0)
    return std::nullopt;
  // A rare loss can explain the slowest messages, but not half of them.
  const double share = harmed == 0 ? 0.01 : 0.5;
  const double round_trip = seen.link.up.delay.quantile(0.5) + seen.link.down.delay.quantile(0.5);
  const double repairs_ms =
      harmed <= 0.01
          ? 0
          : 2000 + 10 * round_trip +
                2 * ratio(std::max(seen.link.up.peak_loss_us, seen.link.down.peak_loss_us), 1000);
  const bool may_wait_for_handshake =
      seen.scenario.head_start[up] || seen.scenario.head_start[down];
  std::optional<HeldFlow> worst;
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    const Flow& flow = seen.scenario.flows[i];
    const reports::Histogram& latency = seen.tally.flows[i].latency;
    if (latency.total == 0) continue;
    const HeldFlow held{&flow, share, latency.quantile(1 - share),
                        seen.met(flow.direction).delay.quantile(1)};
    const Duration ticks =
        sending_wait(seen, flow, flow.direction) + seen.tick(up) + seen.tick(down);
    const Duration paced = flow.pace > 0 ? flow.time_to_pace(flow.max_size) : 0ns;
    const double explained = held.link_ms + repairs_ms + milliseconds_of(paced) +
                             (may_wait_for_handshake ? 4 : 1) * round_trip +
                             milliseconds_of(ticks + 40ms);
    const Duration deadline(flow.deadline.value_or(seen.scenario.deadlines.front()).ns);
    if (held.latency_ms > std::max(explained, milliseconds_of(deadline)) &&
        (!worst || held.latency_ms > worst->latency_ms))
      worst = held;
  }
  return worst;
}

std::string tell_of_egress(const Evidence& seen) {
  const auto& egress = seen.scenario.server.egress;
  if (!egress || seen.tally.egress.storm_seconds > 0 || !is_egress_to_blame(seen)) return "";
  const std::string rate = rate_text(static_cast<double>(egress->bits_per_second));
  const double busy = seen.tally.egress.busy_millionths.mean() / 1e6;
  const std::string cure =
      busy >= 0.7 || flows_fill_egress(seen)
          ? "The server needs more egress for this traffic."
          : fmt::format("It was only {} busy, so its queue is too short for what comes at once.",
                        percent(busy));
  if (const double dropped = seen.share_dropped_at_egress(); dropped >= 0.01) {
    return fmt::format(
        "{} of the server's datagrams found the queue full at its egress, a bottleneck of {}. {}",
        percent(dropped), rate, cure);
  }
  if (busy < 0.95) return "";
  return fmt::format(
      "Datagrams queue at the server's egress, a bottleneck of {} that was {} busy. {}", rate,
      percent(busy), cure);
}

std::string tell_of_bottleneck(const Evidence& seen, const Way& way) {
  const auto rate = way.least_bits_per_second();
  const double overflowed = ratio(way.met.overflowed, way.met.datagrams());
  const std::string name = fmt::format(
      "the bottleneck on the way {}, which carries {}{}", way.name,
      rate ? rate_text(*rate) : "what its trace allows",
      way.path().competing.empty() ? "" : " for the game and the competing flows together");
  if (overflowed >= 0.01)
    return fmt::format("The queue overflowed at {}: it dropped {} of the datagrams sent that way.",
                       name, percent(overflowed));
  // In a storm, the wait is at the egress.
  if (way.direction == down && seen.tally.egress.storm_seconds > 0) return "";
  if (has_long_queue(way) && way.path().competing.empty()) {
    return fmt::format(
        "Datagrams took {:.0f} ms on average on a path of {:.0f} ms: they wait in the queue of {}.",
        way.met.delay.mean(), way.unloaded_ms(), name);
  }
  const auto held = held_flow(seen);
  if (!rate || !held || held->flow->direction != way.direction) return "";
  const Demand demand = seen.demand(way.direction, [&](const Flow& flow) {
    return !flow.group || &seen.scenario.groups[*flow.group] == &way.group;
  });
  if (demand.bits_per_second > 0.9 * *rate)
    return fmt::format("The flows need about {}, and queue for {}.",
                       rate_text(demand.bits_per_second), name);
  const double passing_ms = 8000 * demand.bytes_at_once / *rate;
  if (2 * passing_ms < held->latency_ms - held->link_ms) return "";
  return fmt::format("About {:.0f} bytes are sent at once, and queue for {:.0f} ms to pass {}.",
                     demand.bytes_at_once, passing_ms, name);
}

/// The share of messages that the link alone would bring in time, and a wait of up to so long does
/// not.
double share_made_late(const reports::Histogram& link, double wait_ms, double deadline_ms) {
  constexpr int samples = 20;
  double sum = 0;
  for (int i = 0; i < samples; ++i) {
    const double slack = deadline_ms - link.quantile((i + 0.5) / samples);
    if (slack >= 0) sum += std::max(0.0, 1 - slack / wait_ms);
  }
  return sum / samples;
}

/// Empty unless the median is as far above the link's as the ticks would put it, and that matters.
std::string tell_of_ticks(const Evidence& seen, std::size_t index, bool is_round_trip) {
  const Flow& flow = seen.scenario.flows[index];
  const reports::Traffic& counted = seen.tally.flows[index];
  const reports::Histogram& took = is_round_trip ? counted.round_trip : counted.latency;
  if (took.total == 0) return "";
  double link_ms = 0;
  double wait_ms = 0;
  for (const Direction leg : is_round_trip ? std::vector{up, down} : std::vector{flow.direction}) {
    if (seen.met(leg).delay.total == 0) return "";
    link_ms += seen.met(leg).delay.quantile(0.5);
    wait_ms += milliseconds_of(sending_wait(seen, flow, leg) + reading_wait(seen, leg));
  }
  const double excess = took.quantile(0.5) - link_ms;
  if (wait_ms == 0 || excess < wait_ms / 4 || excess > wait_ms) return "";
  const std::string evidence = fmt::format(
      "The median {} of {} is {:.1f} ms, where the link takes {:.1f} ms: the rest is the wait for "
      "ticks, of up to {:.1f} ms",
      is_round_trip ? "round trip" : "latency", flow.name, took.quantile(0.5), link_ms, wait_ms);
  if (!is_round_trip && wait_ms >= milliseconds_of(flow.freeze_after))
    return evidence + ", which is itself on or past the edge of a freeze.";
  if (excess > 12 && excess > link_ms / 4) return evidence + ".";
  if (is_round_trip) return "";
  for (const reports::Deadline& deadline :
       flow.deadline ? std::vector{*flow.deadline} : seen.scenario.deadlines) {
    if (share_made_late(seen.met(flow.direction).delay, wait_ms,
                        milliseconds_of(Duration(deadline.ns))) >= 0.1)
      return fmt::format("{}, which makes a tenth or more of it miss {}.", evidence,
                         deadline.label);
  }
  return "";
}

/// The direction whose promised messages are slowest to arrive.
Direction most_owed(const Evidence& seen) {
  const auto slowness = [](const reports::Traffic& flow) {
    return std::pair(flow.remainder.late, flow.latency.max);
  };
  const auto slowest = std::ranges::max_element(seen.tally.flows, {}, slowness);
  return seen.scenario.flows[static_cast<std::size_t>(slowest - seen.tally.flows.begin())]
      .direction;
}

}  // namespace

bool is_congested(const Evidence& seen) {
  return seen.tally.egress.storm_seconds > 0 || !bottleneck_queue(seen).words.empty();
}

Remark bufferbloat(const Evidence& seen) {
  for (const Way& way : seen.ways) {
    if (way.path().competing.empty() || way.path().discipline != Discipline::fifo ||
        !has_long_queue(way))
      continue;
    return fmt::format(
        "Datagrams {} took {:.0f} ms on average on a path of {:.0f} ms: they share a queue with "
        R"(the competing flows, which no transport can jump. With "discipline": "fq_codel" the )"
        "game has a queue of its own; that is the router's to change.",
        way.name, way.met.delay.mean(), way.unloaded_ms());
  }
  return {};
}

Remark bottleneck_queue(const Evidence& seen) {
  const auto conclude = [&](const std::string& evidence, Direction direction) {
    return seen.advise(
        evidence, {seen.protocol.guidance.advice[direction].congestion,
                   "Send less, or less at once; squall explain tries the transport's settings."});
  };
  for (const Direction direction : {down, up}) {
    if (Remark remark = window_overflows_queues(seen, direction); !remark.words.empty())
      return remark;
  }
  if (const std::string told = tell_of_egress(seen); !told.empty()) return conclude(told, down);
  if (!bufferbloat(seen).words.empty()) return {};
  std::vector<const Way*> narrow;
  for (const Way& way : seen.ways) {
    if (way.has_bottleneck()) narrow.push_back(&way);
  }
  std::ranges::stable_sort(narrow, std::greater{}, [](const Way* way) {
    return ratio(way->met.overflowed, way->met.datagrams());
  });
  for (const Way* way : narrow) {
    if (const std::string told = tell_of_bottleneck(seen, *way); !told.empty())
      return conclude(told, way->direction);
  }
  if (seen.share_dropped_at_egress() < 0.01 || seen.tally.egress.storm_seconds > 0) return {};
  return conclude(
      fmt::format(
          "The server sends more at once than a client's link can queue. {} of its datagrams "
          "overflowed the egress first, but more egress would only move that loss.",
          percent(seen.share_dropped_at_egress())),
      down);
}

Remark send_queue_growing(const Evidence& seen) {
  const std::uint64_t clients = seen.tally.runs * seen.scenario.clients();
  const auto backlog = [&](std::size_t third) {
    return ratio(seen.tally.slices[third * reports::Slice::count / 3 - 1].backlog, clients);
  };
  // What a second, and a few trips, would account for is not growth.
  const reports::Histogram& latency = seen.tally.all.latency;
  const double each_ms =
      ratio(seen.tally.all.messages.sent, clients) / milliseconds_of(seen.scenario.duration);
  const double trip_ms = latency.total == 0 ? 0 : ratio(latency.min, 1'000'000);
  const double harmless = std::max(10.0, each_ms * (1000 + 4 * trip_ms));
  if (backlog(3) < harmless || backlog(3) < 1.2 * backlog(2) || backlog(2) <= 1.2 * backlog(1))
    return {};
  const std::string evidence = fmt::format(
      "A client's undelivered messages rose from {:.0f} to {:.0f} to {:.0f} over the run's thirds: "
      "more is offered than gets out.",
      backlog(1), backlog(2), backlog(3));
  // These have findings of their own, and no window is to blame for them.
  if (is_congested(seen) || seen.tally.wire.dropped_oversize > 0 || seen.link.up.delay.total == 0 ||
      seen.link.down.delay.total == 0)
    return evidence;
  return seen.advise_if_room(evidence, seen.protocol.guidance.advice[most_owed(seen)].window);
}

Remark window_limited(const Evidence& seen) {
  const auto held = held_flow(seen);
  if (!held || is_congested(seen) || !send_queue_growing(seen).words.empty()) return {};
  return seen.advise_if_room(
      fmt::format("{} of {} took {:.0f} ms or more, though no datagram took over {:.1f} ms and {} "
                  "were lost: messages wait at the sender.",
                  held->share < 0.5 ? "The slowest 1%" : "Half", held->flow->name, held->latency_ms,
                  held->link_ms,
                  seen.tally.wire.dropped == 0
                      ? "none"
                      : percent(ratio(seen.tally.wire.dropped, seen.tally.wire.datagrams))),
      seen.protocol.guidance.advice[held->flow->direction].window);
}

Remark tick_wait(const Evidence& seen) {
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    for (const bool is_round_trip : {true, false}) {
      std::string told = tell_of_ticks(seen, i, is_round_trip);
      if (told.empty()) continue;
      const Flow& flow = seen.scenario.flows[i];
      Direction direction = flow.direction;
      if (reading_wait(seen, direction) > 0ns ||
          (is_round_trip && reading_wait(seen, opposite(direction)) > 0ns))
        told += " A socket that is read once a tick adds to it.";
      if (is_round_trip && sending_wait(seen, flow, direction) == 0ns)
        direction = opposite(direction);
      if (sending_wait(seen, flow, direction) == 0ns) return told;
      // More datagrams meet more losses, and more reordering.
      const bool is_clean = seen.tally.wire.dropped + seen.tally.wire.retransmits == 0;
      return seen.advise_if_room(told, seen.protocol.guidance.advice[direction].sending, is_clean);
    }
  }
  return {};
}

}  // namespace squall::sim::rules
