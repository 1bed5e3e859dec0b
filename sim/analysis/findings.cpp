#include <fmt/format.h>

#include "squall/reports/tables.hpp"
#include "squall/sim/analysis/analysis.hpp"
#include "squall/sim/analysis/setting_findings.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

using reports::percent;
using reports::ratio;

struct Evidence {
  [[nodiscard]] std::uint64_t counter(const char* name) const { return tally.counter(name); }
  [[nodiscard]] double least_latency_ms() const {
    return tally.all.latency.total == 0 ? 0 : static_cast<double>(tally.all.latency.min) / 1e6;
  }

  const Scenario& scenario;
  const Protocol& protocol;
  const reports::Tally& tally;
};

// Each rule returns its evidence and advice, or nothing.

std::string no_delivery(const Evidence& seen) {
  const reports::Tally& tally = seen.tally;
  std::vector<std::string> dead;
  for (std::size_t i = 0; i < tally.flows.size(); ++i) {
    const reports::Messages& messages = tally.flows[i].messages;
    if (messages.sent > 0 && messages.delivered == 0)
      dead.push_back(fmt::format("none of the {} messages of {} arrived", messages.sent,
                                 seen.scenario.flows[i].name));
  }
  if (dead.empty()) return "";
  return fmt::format(
      "{} datagrams were sent and {} dropped, but {}. Check that the transport takes messages of "
      "that size and flushes them, and that they fit the path.",
      tally.wire.datagrams, tally.wire.dropped, fmt::join(dead, ", and "));
}

std::string mtu_black_hole(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  if (wire.dropped_oversize == 0) return "";
  std::size_t least = SIZE_MAX;
  for (const Group& group : seen.scenario.groups) {
    for (const Path& path : group.link) {
      for (const Conditions& state : path.states()) least = std::min(least, state.mtu);
    }
  }
  return fmt::format(
      "{} of {} datagrams were larger than the path's MTU of {} and vanished, while small ones "
      "passed. {} {} or less.",
      wire.dropped_oversize, wire.datagrams, least,
      seen.protocol.advice.has_mtu_option ? "Set the transport's mtu to"
                                          : "Keep each datagram's size to",
      least - seen.protocol.headers);
}

std::string send_queue_growing(const Evidence& seen) {
  const auto backlog = [&](std::size_t third) {
    return ratio(seen.tally.slices[third * reports::Slice::count / 3 - 1].backlog,
                 seen.tally.runs * seen.scenario.clients());
  };
  // What a second, and a few trips, would account for is not growth.
  const double each_ms =
      ratio(seen.tally.all.messages.sent, seen.tally.runs * seen.scenario.clients()) /
      static_cast<double>(seen.scenario.duration / 1ms);
  const double harmless = std::max(10.0, each_ms * (1000 + 4 * seen.least_latency_ms()));
  if (backlog(3) < harmless || backlog(3) < 1.2 * backlog(2) || backlog(2) <= 1.2 * backlog(1))
    return "";
  return fmt::format(
      "A client's undelivered messages rose from {:.0f} to {:.0f} to {:.0f} over the run's thirds: "
      "more is offered than gets out. {}",
      backlog(1), backlog(2), backlog(3), seen.protocol.advice.queue);
}

std::string slow_recovery(const Evidence& seen) {
  const Advice& advice = seen.protocol.advice;
  const reports::Wire& wire = seen.tally.wire;
  const reports::Histogram& latency = seen.tally.all.latency;
  if (advice.recovery.empty() || wire.dropped == wire.dropped_oversize || wire.retransmits == 0 ||
      latency.total == 0)
    return "";
  // The trip itself, and two round trips to repair a loss.
  const double brisk = 5 * seen.least_latency_ms();
  const double allowed =
      static_cast<double>(std::max<std::int64_t>(2 * seen.scenario.deadlines.back().ns,
                                                 advice.recovery_floor.count())) /
      1e6;
  if (latency.quantile(0.99) <= std::max(brisk, allowed)) return "";
  return fmt::format(
      "With {} of datagrams lost, p99 is {:.0f} ms on a path that takes {:.0f} ms. {}",
      percent(ratio(wire.dropped, wire.datagrams)), latency.quantile(0.99), seen.least_latency_ms(),
      advice.recovery);
}

std::string sessions_timing_out(const Evidence& seen) {
  const reports::Sessions sessions = seen.tally.sessions();
  // The advice is for timeouts that the link brought about.
  if (sessions.survived == sessions.opened || seen.tally.worst.empty() ||
      seen.tally.worst[0].timeouts == 0)
    return "";
  return fmt::format("{} of {} sessions timed out. {}", sessions.opened - sessions.survived,
                     sessions.opened, seen.protocol.advice.timeouts);
}

std::string retransmission_storm(const Evidence& seen) {
  const reports::Egress& egress = seen.tally.egress;
  if (egress.storm_seconds == 0) return "";
  return fmt::format(
      "For {:.1f} s of each run the egress was at least 95% busy, with half or more of what it was "
      "offered being resends; it dropped {} datagrams. {}",
      ratio(egress.storm_seconds, seen.tally.runs), seen.tally.wire.dropped_egress,
      seen.protocol.advice.storm);
}

std::string spurious_retransmits(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  const double wasted = ratio(wire.spurious_retransmits, wire.first_transmissions);
  const double lost = ratio(wire.dropped, wire.datagrams);
  // A lost ACK also causes a resend of what has arrived, so loss explains some.
  if (wire.spurious_retransmits < 10 * seen.tally.runs || wasted < 0.1 + 2 * lost) return "";
  return fmt::format(
      "{} of {} resends repeated data that had arrived or was on its way, adding {} to what was "
      "sent, with {} of datagrams lost. {}",
      wire.spurious_retransmits, wire.retransmits, percent(wasted), percent(lost),
      seen.protocol.advice.spurious);
}

std::string no_checksum(const Evidence& seen) {
  if (seen.counter("damage_unchecked") == 0) return "";
  return fmt::format(
      R"({} damaged datagrams reached a transport that has no checksum, so it cannot keep its promises. Turn one on: "checksum": "crc32c".)",
      seen.counter("damage_unchecked"));
}

std::string messages_refused(const Evidence& seen) {
  const reports::Sessions sessions = seen.tally.sessions();
  const std::uint64_t refused = seen.counter("refused_while_open");
  if (refused == 0 || sessions.opened == 0) return "";
  return fmt::format(
      "{} messages were refused on open connections: too large for the transport, or with its "
      "queue full. They count against every share, and disqualify it.",
      refused);
}

std::string delivered_again(const Evidence& seen) {
  const std::uint64_t count = seen.tally.all.messages.duplicated;
  if (count == 0 || seen.tally.failed_runs.contains("once")) return "";
  return fmt::format(
      "{} messages were delivered again. The transport does not promise otherwise, so the game "
      "must tell them apart.",
      count);
}

std::string event_ignored(const Evidence& seen) {
  for (const Event& event : seen.scenario.events) {
    if (event.at >= seen.scenario.drain_ends())
      return fmt::format("The \"{}\" at {} comes after the run is over.", event.name,
                         spell(event.at));
    if (!seen.protocol.supports(event.command.kind))
      return fmt::format("This transport cannot \"{}\", so it ran without that event.", event.name);
  }
  return starts_too_late(seen.scenario);
}

std::string socket_overflow(const Evidence& seen) {
  const std::uint64_t count = seen.counter("socket_overflows");
  if (count == 0) return "";
  return fmt::format(
      R"({} of {} datagrams crossed the link and found a socket's buffer full. Raise "socket_buffer", )"
      "or read the socket sooner.",
      count, seen.tally.wire.datagrams);
}

std::string reliable_unpromised(const Evidence& seen) {
  if (seen.protocol.foreign) return "";
  const BothWays<Promises> promises = seen.protocol.promises();
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    const Flow& flow = seen.scenario.flows[i];
    const std::uint64_t missed =
        seen.tally.flows[i].remainder.value_or(reports::Remainder()).missed;
    if (missed == 0 || promises[flow.direction].of(flow.reliability).arrives) continue;
    return fmt::format(
        R"({} had to arrive, but this transport resends nothing. If it need not, give it "reliability": "unreliable".)",
        flow.name);
  }
  return "";
}

struct Rule {
  /// Where one that explains the trouble fires, later ones that blame the transport are left out.
  enum Weight : std::uint8_t { plain, explains, blames };
  const char* id;
  std::string (*judge)(const Evidence&);
  Weight weight = plain;
};

constexpr const char* event_ignored_id = "event-ignored";
constexpr std::array<Rule, 18> rules{{
    {"burst-counts-datagrams",
     [](const Evidence& seen) { return burst_counts_datagrams(seen.scenario, seen.tally); },
     Rule::explains},
    {"reads-too-few",
     [](const Evidence& seen) {
       return seen.protocol.own_tick ? "" : reads_too_few(seen.scenario, seen.tally);
     },
     Rule::explains},
    {"jitter-queues",
     [](const Evidence& seen) { return jitter_queues(seen.scenario, seen.tally); }},
    {"socket-overflow", socket_overflow},
    {"no-delivery", no_delivery},
    {"mtu-black-hole", mtu_black_hole},
    {"no-checksum", no_checksum},
    {"retransmission-storm", retransmission_storm},
    {"sessions-timing-out", sessions_timing_out, Rule::blames},
    {"long-outages", [](const Evidence& seen) { return long_outages(seen.scenario, seen.tally); },
     Rule::explains},
    {"long-stall", [](const Evidence& seen) { return long_stall(seen.scenario); }, Rule::explains},
    {"bufferbloat", [](const Evidence& seen) { return bufferbloat(seen.scenario, seen.tally); },
     Rule::explains},
    {"send-queue-growing", send_queue_growing, Rule::blames},
    {"slow-recovery", slow_recovery, Rule::blames},
    {"spurious-retransmits", spurious_retransmits, Rule::blames},
    {"messages-refused", messages_refused},
    {"delivered-again", delivered_again},
    {"reliable-unpromised", reliable_unpromised},
}};

}  // namespace

std::vector<reports::Finding> diagnose(const CellPlan& plan, const reports::Cell& cell) {
  std::vector<reports::Finding> findings;
  const auto note = [&](const char* id, std::string detail) {
    if (!detail.empty()) findings.push_back({id, std::move(detail)});
  };
  const Evidence seen{plan.scenario(), plan.protocol(), cell.tally};
  bool is_explained = false;
  for (const auto& [id, judge, weight] : rules) {
    if (is_explained && weight == Rule::blames) continue;
    std::string detail = judge(seen);
    is_explained = is_explained || (weight == Rule::explains && !detail.empty());
    note(id, std::move(detail));
  }
  for (const FindingRule& rule : transport_type(plan.protocol().type).findings)
    note(rule.id, rule.judge(cell.tally));
  note(event_ignored_id, event_ignored(seen));
  findings.insert(findings.end(), plan.protocol().warnings.begin(), plan.protocol().warnings.end());
  return findings;
}

std::vector<std::string> finding_ids() {
  std::vector<std::string> ids;
  const auto add = [&](const char* id) {
    if (std::ranges::count(ids, id) == 0) ids.emplace_back(id);
  };
  for (const TransportType& type : transport_types()) std::ranges::for_each(type.warning_ids, add);
  for (const Rule& rule : rules) add(rule.id);
  for (const TransportType& type : transport_types()) {
    for (const FindingRule& rule : type.findings) add(rule.id);
  }
  add(event_ignored_id);
  return ids;
}

std::span<const char* const> property_names() {
  static constexpr std::array names{"delivery", "once",   "order",      "integrity",
                                    "mtu",      "window", "quiescence", "liveness",
                                    "crash",    "hang",   "determinism"};
  return names;
}

}  // namespace squall::sim
