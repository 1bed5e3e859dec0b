#include <fmt/format.h>

#include <cmath>

#include "squall/sim/experiments/study/study.hpp"
#include "squall/sim/scenario/rarities.hpp"

namespace squall::sim {
namespace {

/// Flows and channels, over all clients: each takes memory for the whole run.
constexpr std::uint64_t max_streams = 500'000;

double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

/// A download fills whatever bottleneck there is, and a segment with its ACK costs about three
/// messages.
double competing_work_each_second(const Path& path, const std::vector<Conditions>& states) {
  constexpr double packet_bits = 12'000;
  double packets = 0;
  double download = 0;
  for (const Competitor& competitor : path.competing) {
    packets += competitor.count * (static_cast<double>(competitor.bits_per_second) / packet_bits +
                                   20 / seconds(competitor.period.every));
    if (competitor.type != Competitor::Type::tcp) continue;
    for (const Conditions& state : states) {
      const double unhindered =
          path.policer ? static_cast<double>(path.policer->bits_per_second) : 1e10;
      const double bits =
          state.capacity.limited() ? state.capacity.mean_bits_per_second() : unhindered;
      download = std::max(download, 3 * bits / packet_bits);
    }
  }
  return packets + download;
}

double work_each_second(const Path& path) {
  const std::vector<Conditions> states = path.states();
  double changes = path.spells ? 1 / seconds(path.spells->mean_gap) : 0;
  for (const Conditions& state : states) {
    if (state.delay.varies_over > 0ns)
      changes = std::max(changes, 1 / seconds(state.delay.varies_over));
  }
  return changes / 10 + competing_work_each_second(path, states);
}

/// A competitor holds about as much as so many flows.
std::uint64_t competing_streams(const Scenario& scenario) {
  constexpr std::uint64_t weight = 10;
  std::uint64_t streams = 0;
  for (const Group& group : scenario.groups) {
    for (const Path& path : group.link) {
      for (const Competitor& competitor : path.competing)
        streams += weight * competitor.count * group.count;
    }
  }
  return streams;
}

double work_of_a_run(const Scenario& scenario, const Protocol& protocol) {
  const double channels = std::max(protocol.channels, 1U);
  const double whole = seconds(scenario.drain_ends());
  double for_one_client = 10 * channels + whole / seconds(protocol.idle_period);
  double load = 1;
  for (const FilterPlan& filter : protocol.filters) load *= filter.load;
  for (const Flow& flow : scenario.flows) {
    const double messages =
        flow.listed.empty()
            ? flow.rate * seconds(std::min(flow.length, scenario.duration - flow.at)) + flow.burst
            : static_cast<double>(flow.listed.size());
    const double pieces = flow.split > 0 ? std::ceil(1.0 * flow.max_size / flow.split) : 1;
    const double bytes = flow.max_size * (flow.history + 1.0) + flow.reply;
    const auto [first, end] = scenario.clients_with(flow);
    for_one_client += load * reports::ratio(end - first, scenario.clients()) * messages *
                      (pieces + (flow.reply > 0 ? 1 : 0) + bytes / 1000);
  }
  // A second of a game costs about as much as so many messages.
  if (scenario.has_programs()) for_one_client += 20'000 * whole;
  for (const Event& event : scenario.events)
    for_one_client += 10 * channels * (1 + seconds(scenario.duration) / seconds(event.every));
  for (const Group& group : scenario.groups) {
    for (const Path& path : group.link)
      for_one_client += whole * work_each_second(path) * group.count / scenario.clients();
  }
  return 100 + for_one_client * scenario.clients();
}

}  // namespace

std::uint64_t choose_runs(std::span<Scenario* const> points) {
  constexpr double work_for_a_cell = 1e6;
  constexpr double work_in_all = 1e7;
  constexpr double cost_of_foreign_code = 20;
  constexpr std::uint64_t step = 10;
  std::uint64_t wanted = step;
  double heaviest = 0;
  double all = 0;
  for (const Scenario* point : points) {
    wanted = std::max(wanted, ample_runs(*point));
    const double usual = work_of_a_run(*point, Protocol());
    for (const Protocol& protocol : point->protocols) {
      const double work = protocol.foreign ? cost_of_foreign_code * usual : usual;
      heaviest = std::max(heaviest, work);
      all += work;
    }
  }
  const auto affordable =
      static_cast<std::uint64_t>(std::min(work_for_a_cell / heaviest, work_in_all / all));
  const std::uint64_t runs =
      step * std::clamp<std::uint64_t>(affordable / step, 1, (wanted + step - 1) / step);
  for (Scenario* point : points) point->runs = runs;
  return runs;
}

double total_work(const std::vector<CellPlan>& cells) {
  double work = 0;
  for (const CellPlan& cell : cells)
    work +=
        static_cast<double>(cell.scenario().runs) * work_of_a_run(cell.scenario(), cell.protocol());
  return work;
}

void check_limits(const std::vector<CellPlan>& cells, std::uint64_t shards) {
  for (const CellPlan& cell : cells) {
    const std::uint64_t streams =
        cell.scenario().clients() * (cell.scenario().flows.size() + cell.protocol().channels) +
        competing_streams(cell.scenario());
    if (streams > max_streams) {
      throw BadInput(
          fmt::format("clients: times their flows, channels and competitors they make {} streams, "
                      "more than the limit of {}",
                      streams, max_streams));
    }
  }
  if (const double work = total_work(cells); work > max_work * static_cast<double>(shards)) {
    throw BadInput(
        fmt::format("runs: with this duration, rate, size, clients and sweep the total work is "
                    "that of {:.2g} messages, more than the limit of {:.2g}; "
                    "lower one of them, or split the work with --shard",
                    work, max_work));
  }
}

}  // namespace squall::sim
