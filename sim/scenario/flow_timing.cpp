#include "squall/sim/scenario/flow_timing.hpp"

#include <fmt/format.h>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/event_keys.hpp"

namespace squall::sim {
namespace {

/// The most that it can reach, for the limits on work.
double rate_of_closed_loop(const Scenario& scenario, const Flow& flow) {
  Duration quickest = never;
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    if (flow.group.value_or(i) != i) continue;
    Duration round_trip{};
    for (const Path& path : scenario.groups[i].link) {
      Duration least = never;
      for (const Conditions& state : path.states()) least = std::min(least, state.delay.min);
      round_trip += std::max<Duration>(least, 1us);
    }
    quickest = std::min(quickest, round_trip);
  }
  return 1e9 / static_cast<double>(quickest.count());
}

void settle_closed_loop(const Value& value, const Scenario& scenario, Flow& flow) {
  const Value arrival = value.member("arrival");
  arrival.require(flow.reply > 0, R"("after_reply" needs a "reply")");
  arrival.require(
      flow.reliability == Reliability::reliable || flow.reliability == Reliability::critical,
      R"("after_reply" needs a reliable flow, as one loss would end it)");
  for (const char* key : {"rate", "burst", "broadcast", "history"})
    value.member(key).require(false, R"(cannot go with "arrival": "after_reply")");
  flow.rate = rate_of_closed_loop(scenario, flow);
}

void check_pace(const Value& pace, const Scenario& scenario, const Flow& flow, Duration last_lag) {
  pace.require(flow.split > 0, R"(needs "split", as it spaces a message's pieces)");
  const double needed =
      flow.arrival == Flow::Arrival::after_reply ? 0 : 8 * flow.rate * flow.mean_size();
  pace.require(needed <= static_cast<double>(flow.pace),
               fmt::format("is less than the {:.0f}kbit/s that the flow makes", needed / 1000));
  // The judge gives up on an unreliable piece of a message much older than that.
  pace.require(
      flow.reliability != Reliability::unreliable || flow.time_to_pace(flow.max_size) <= 1min,
      "spreads an unreliable message over more than the limit of 60s");
  std::map<std::uint32_t, Time> handed_over;
  for (const Creation& each : flow.listed) {
    Time& end = handed_over[each.client];
    end = std::max(end, each.at + last_lag) +
          flow.time_to_pace(each.size > 0 ? each.size : flow.max_size);
    if (end > scenario.drain_ends())
      pace.fail(
          fmt::format(R"(hands over its last piece at {}, after "duration" and "drain" are over)",
                      spell(round_up(end, 1ms))));
  }
}

}  // namespace

void declare_flow_timing(Keys& keys, const Scenario& scenario, Flow& flow) {
  keys.usual("at",
             "When it begins. With a `size` and no `rate`, the flow is one message, made then.")
      .duration(flow.at);
  keys.optional("for", "How long it runs. By default, until `duration`.")
      .duration(flow.length, 1us);
  declare_group_name(
      keys.optional("group", "The name of the group whose clients have it. By default all."),
      scenario, flow.group);
  keys.optional("stagger", "Each client's messages come so much after the previous client's.")
      .into(flow.stagger, [](const Value& value, Duration& lag) { value.duration(lag); });
  keys.optional("pace", "Hands the pieces of `split` over at this rate, and not all at once.")
      .bit_rate(flow.pace);
}

void settle_flow_timing(const Value& value, const Scenario& scenario, Flow& flow) {
  if (!value) return;
  for (const char* key : {"at", "for"})
    value.member(key).require(!value.member("messages"),
                              R"(cannot go with "messages", which have times of their own)");
  value.member("for").require(flow.listed.empty(), R"(needs a "rate")");
  value.member("at").require(flow.at < scenario.duration, R"(is not before "duration" is over)");
  value.member("stagger").require(!flow.broadcast, R"(cannot go with "broadcast")");
  if (flow.arrival == Flow::Arrival::after_reply) settle_closed_loop(value, scenario, flow);

  const ClientRange clients = scenario.clients_with(flow);
  for (const Creation& each : flow.listed) {
    if (each.client != Creation::each_client && each.client < scenario.clients() &&
        !clients.has(each.client))
      value.member("messages")
          .fail(fmt::format(R"(one is for client {}, which is not of the flow's "group")",
                            each.client));
  }
  const Duration last_lag = flow.stagger.value_or(0ns) * (clients.end - clients.begin - 1);
  const Time last_start = last_lag + (flow.listed.empty() ? flow.at : flow.listed.back().at);
  value.member("stagger").require(
      last_start < scenario.duration,
      fmt::format(R"(puts the last client's message at {}, which is not before "duration" is over)",
                  spell(last_start)));
  if (flow.pace > 0) check_pace(value.member("pace"), scenario, flow, last_lag);
}

}  // namespace squall::sim
