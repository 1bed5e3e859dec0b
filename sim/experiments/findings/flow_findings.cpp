#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/findings/rules.hpp"

namespace squall::sim::rules {
namespace {

/// The share of a flow's messages that miss its deadline.
double share_overdue(const reports::Traffic& flow) {
  return flow.messages.sent == 0
             ? 0
             : 1 - reports::ratio(flow.on_time.value_or(flow.within.back()).count,
                                  flow.messages.sent);
}

double longest_ms(const reports::Histogram& histogram) {
  return reports::ratio(histogram.max, 1'000'000);
}

}  // namespace

Remark fragments_lost(const Evidence& seen) {
  if (seen.protocol.foreign) return {};
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    const Flow& flow = seen.scenario.flows[i];
    const reports::Crossings& met = seen.met(flow.direction);
    const std::size_t mtu = seen.protocol.promises()[flow.direction].mtu;
    const auto room =
        static_cast<double>(std::min({mtu, flow.split > 0 ? flow.split : mtu, Conditions().mtu}));
    const double pieces = std::ceil(flow.mean_size() / room);
    const double loss = reports::ratio(met.dropped, met.datagrams());
    const double lost =
        reports::ratio(seen.tally.flows[i].remainder.lost, seen.tally.flows[i].messages.sent);
    // Beyond that, something else loses them.
    const bool is_explained = lost < 1.5 * pieces * loss + 0.005;
    if (flow.is_games || seen.resends(flow) || pieces < 2 || lost < 0.01 || lost < 1.5 * loss ||
        !is_explained || 2 * met.overflowed > met.dropped)
      continue;
    return fmt::format(
        "{} of {} never arrived, though the link lost only {} of datagrams. Each message takes "
        "about {:.0f} of them, and is lost with any one. "
        "Send smaller messages that are of use alone, add a filter, or make it reliable.",
        reports::percent(lost), flow.name, reports::percent(loss), pieces);
  }
  return {};
}

Remark channel_ignored(const Evidence& seen) {
  std::vector<std::string> names;
  for (const Flow& flow : seen.scenario.flows) {
    if (seen.protocol.channels == 0 && flow.channel > 1 && seen.resends(flow))
      names.push_back(flow.name);
  }
  if (names.empty()) return {};
  return fmt::format(
      R"(It ignores the "channel" of {}, so all reliable flows share one order, and wait for each other's losses.)",
      reports::listed(names, 4));
}

Remark behind_download(const Evidence& seen) {
  constexpr double large = 30'000;
  const std::vector<Flow>& flows = seen.scenario.flows;
  for (std::size_t bulk = 0; bulk < flows.size(); ++bulk) {
    const reports::Histogram& download = seen.tally.flows[bulk].latency;
    if (flows[bulk].max_size < large || !seen.resends(flows[bulk]) || download.total == 0) continue;
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const reports::Traffic& own = seen.tally.flows[i];
      const bool shares_order =
          flows[i].direction == flows[bulk].direction && seen.resends(flows[i]) &&
          (seen.protocol.channels == 0 || flows[i].channel == flows[bulk].channel);
      const double wait = longest_ms(own.latency);
      if (!shares_order || 10.0 * flows[i].max_size > flows[bulk].max_size ||
          share_overdue(own) == 0 || wait < download.quantile(0.5) / 2 ||
          wait < 2 * longest_ms(seen.met(flows[i].direction).delay))
        continue;
      return fmt::format(
          "Messages of {} wait up to {:.0f} ms behind {}, which takes {:.0f} ms and shares their "
          "order. {}",
          flows[i].name, wait, flows[bulk].name, download.quantile(0.5),
          seen.protocol.channels == 0
              ? R"(Give it a connection or a channel of its own, or "split" and "pace" it.)"
              : R"(Give it a "channel" of its own.)");
    }
  }
  return {};
}

Remark datagrams_starve_streams(const Evidence& seen) {
  if (seen.tally.counter("datagrams_displaced") < seen.tally.all.messages.sent / 20) return {};
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    const Flow& flow = seen.scenario.flows[i];
    const Counsel& counsel = seen.protocol.guidance.advice[flow.direction].priority;
    const double overdue = share_overdue(seen.tally.flows[i]);
    if (counsel.cause.empty() || !seen.resends(flow) || overdue < 0.25 ||
        seen.demand(
                flow.direction, [&](const Flow& each) { return !seen.resends(each); })
                .bits_per_second <
            seen.demand(
                    flow.direction, [&](const Flow& each) { return seen.resends(each); })
                .bits_per_second)
      continue;
    return seen.advise(fmt::format("{} of {} is late.", reports::percent(overdue), flow.name),
                       counsel);
  }
  return {};
}

}  // namespace squall::sim::rules
