#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/rules.hpp"

namespace squall::sim::rules {
namespace {

/// In milliseconds: the 90th percentile of the group for which that is longest.
double slowest_p90(const Evidence& seen, std::size_t flow) {
  double slowest = 0;
  for (std::size_t group = 0; group < seen.tally.groups.size(); ++group) {
    const reports::Traffic* traffic = seen.tally.flow_of_group(group, flow);
    if (traffic != nullptr && traffic->latency.total > 0)
      slowest = std::max(slowest, traffic->latency.quantile(0.9));
  }
  return slowest;
}

}  // namespace

Remark input_delay_short(const Evidence& seen) {
  const auto game = seen.tally.game();
  if (!seen.scenario.game || !game || !game->lockstep) return {};
  const auto& rules = std::get<LockstepRules>(seen.scenario.game->kind);
  const double speed = reports::ratio(game->lockstep->turns_played, game->lockstep->turns_allowed);
  const double round_trip = slowest_p90(seen, seen.scenario.game->flow(up)) +
                            slowest_p90(seen, seen.scenario.game->flow(down));
  const double needed = std::ceil(round_trip * rules.rate / 1000);
  if (speed >= 0.99 || needed <= rules.input_delay || needed > 1000) return {};
  return {fmt::format("The match runs at {} of its speed. An input_delay of {} covers a round trip "
                      "of {:.0f} ms, but the slowest "
                      "players' often takes {:.0f} ms, which needs {}. squall tune finds the least "
                      "that meets an expectation.",
                      reports::percent(speed), rules.input_delay,
                      milliseconds_of(seen.scenario.game->lag()), round_trip, needed),
          {fmt::format("game.input_delay={}", needed)}};
}

Remark snapshots_stay_full(const Evidence& seen) {
  const auto game = seen.tally.game();
  if (!seen.scenario.game || !game || !game->snapshots) return {};
  const auto& rules = std::get<SnapshotRules>(seen.scenario.game->kind);
  const reports::Messages& snapshots = seen.tally.flows[seen.scenario.game->flow(down)].messages;
  const double full = reports::ratio(game->snapshots->full, snapshots.sent);
  const double lost = 1 - reports::ratio(snapshots.delivered, snapshots.sent);
  if (rules.change == rules.full || full < 0.2 || lost < 0.2) return {};
  return fmt::format(
      "{} of snapshots were full ones, and {} never arrived. A lost snapshot makes the next ones "
      "larger, and a larger "
      "one is lost with any of its datagrams. Parity in the transport's \"filters\" breaks that "
      "circle if the link has "
      "room; if not, make \"full\" smaller.",
      reports::percent(full), reports::percent(lost));
}

}  // namespace squall::sim::rules
