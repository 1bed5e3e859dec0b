#include "squall/sim/experiments/findings/bursts.hpp"
#include "squall/reports/result/wording.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace squall::sim::rules {
namespace {

using reports::ratio;

/// What one client's flows put through the transport's window in one direction.
struct Burst {
  double bytes = 0;            ///< The most that leaves at once.
  double segment_bytes = 0;    ///< Of the largest, on the wire.
  double steady_segments = 0;  ///< In a second.
};

std::optional<Burst> burst_of(const Evidence& seen, Direction direction) {
  const std::optional<FixedWindow>& window = seen.protocol.guidance.advice[direction].fixed_window;
  if (!window) return std::nullopt;
  const auto is_resent = [&](const Flow& flow) { return seen.resends(flow); };
  Burst burst;
  for (const Flow& flow : seen.scenario.flows) {
    const std::uint64_t size = flow.direction == direction ? flow.largest_packed() : flow.reply;
    if (size == 0 || !is_resent(flow)) continue;
    constexpr std::uint64_t header = 32;
    const std::uint64_t segment = std::min<std::uint64_t>(size + header, window->largest_segment);
    burst.segment_bytes = std::max(burst.segment_bytes,
                                   static_cast<double>(segment + seen.protocol.envelope.headers));
    if (flow.listed.empty())
      burst.steady_segments +=
          flow.rate * std::ceil(ratio(std::max<std::uint64_t>(size, flow.max_size), segment));
  }
  // Copies and parity leave with it.
  for (const FilterPlan& filter : seen.protocol.filters) burst.segment_bytes *= filter.load;
  burst.bytes = std::min(seen.demand(direction, is_resent).bytes_at_once,
                         static_cast<double>(window->segments) * burst.segment_bytes);
  return burst;
}

/// The bytes that its shortest queue holds. A trace's is not known to a merge of shards.
double queue_of(const Way& way) {
  double least = HUGE_VAL;
  for (const Conditions& state : way.path().states()) {
    if (state.capacity.limited() && !state.capacity.trace)
      least = std::min(least, static_cast<double>(state.queue_limit()));
  }
  return least;
}

/// Null if none has a queue.
const Way* way_with_shortest_queue(const Evidence& seen, Direction direction) {
  const Way* shortest = nullptr;
  for (const Way& way : seen.ways) {
    if (way.direction == direction &&
        queue_of(way) < (shortest == nullptr ? HUGE_VAL : queue_of(*shortest)))
      shortest = &way;
  }
  return shortest;
}

/// Each client's part of it.
double egress_queue_of(const Evidence& seen) {
  const auto& egress = seen.scenario.server.egress;
  if (!egress) return HUGE_VAL;
  return ratio(
      egress->queue.value_or(Capacity{egress->bits_per_second}.default_queue(Conditions().mtu)),
      seen.scenario.clients());
}

/// Whether the flows that never end fit the link, and a window of so many segments.
bool carries_steady_flows(const Evidence& seen, Direction direction, const Burst& burst,
                          std::uint64_t segments) {
  const Demand steady =
      seen.demand(direction, [](const Flow& flow) { return flow.listed.empty(); });
  BothWays<double> slowest_ms{};
  for (const Way& way : seen.ways) {
    slowest_ms[way.direction] = std::max(slowest_ms[way.direction], way.unloaded_ms());
    if (way.direction == direction &&
        (!way.path().competing.empty() ||
         steady.bits_per_second > 0.7 * way.least_bits_per_second().value_or(HUGE_VAL)))
      return false;
  }
  const double round_trip_ms =
      slowest_ms[up] + slowest_ms[down] + milliseconds_of(seen.tick(up) + seen.tick(down));
  return static_cast<double>(segments) >= 2 * burst.steady_segments * round_trip_ms / 1000;
}

}  // namespace

bool flows_fill_egress(const Evidence& seen) {
  const auto& egress = seen.scenario.server.egress;
  return egress && seen.demand(down).bits_per_second * seen.scenario.clients() >
                       0.9 * static_cast<double>(egress->bits_per_second);
}

bool is_egress_to_blame(const Evidence& seen) {
  if (flows_fill_egress(seen)) return true;
  const reports::Crossings& met = seen.link.down;
  if (ratio(met.overflowed, met.datagrams() - seen.tally.wire.dropped_egress) >= 0.01) return false;
  const std::optional<Burst> burst = burst_of(seen, down);
  const Way* const narrowest = way_with_shortest_queue(seen, down);
  return !burst || narrowest == nullptr || burst->bytes <= queue_of(*narrowest);
}

Remark window_overflows_queues(const Evidence& seen, Direction direction) {
  constexpr double fewest_segments = 8;
  const Advice& advice = seen.protocol.guidance.advice[direction];
  const reports::Crossings& met = seen.met(direction);
  const std::uint64_t at_egress = direction == down ? seen.tally.wire.dropped_egress : 0;
  const double overflowed = ratio(met.overflowed + at_egress, met.datagrams());
  const std::optional<Burst> burst = burst_of(seen, direction);
  if (overflowed < 0.01 || !burst || !advice.fixed_window ||
      (direction == down && flows_fill_egress(seen)))
    return {};

  // A narrow window starves small messages, which each take a segment, and a link that loses much.
  if (2 * burst->segment_bytes < static_cast<double>(advice.fixed_window->largest_segment) ||
      ratio(met.dropped - met.overflowed - at_egress,
            met.datagrams() - met.overflowed - at_egress) > 0.05)
    return {};

  const Way* const narrowest = way_with_shortest_queue(seen, direction);
  const double on_link = narrowest == nullptr ? HUGE_VAL : queue_of(*narrowest);
  const double room = std::min(on_link, at_egress > 0 ? egress_queue_of(seen) : HUGE_VAL);
  // Where little overflows, a narrower window can cost more time than the resends do.
  if (burst->bytes <= 2 * room || room < fewest_segments * burst->segment_bytes) return {};
  const std::uint64_t segments =
      std::bit_floor(static_cast<std::uint64_t>(room / burst->segment_bytes));
  if (!carries_steady_flows(seen, direction, *burst, segments)) return {};

  const std::string queue =
      burst->bytes > on_link
          ? fmt::format("the queue of the link {} holds {:.0f}", narrowest->name, on_link)
          : fmt::format("the egress's queue holds {:.0f} for each", room);
  return seen.advise(
      fmt::format("Queues overflowed, and dropped {} of the datagrams sent {}. A window of {} "
                  "segments lets about {:.0f} bytes out at once for one client, and {}.",
                  reports::percent(overflowed), direction == up ? "up" : "down",
                  advice.fixed_window->segments, burst->bytes, queue),
      {advice.congestion,
       fmt::format("A window of {} fits.", segments),
       {{advice.fixed_window->key, std::to_string(segments)}}});
}

}  // namespace squall::sim::rules
