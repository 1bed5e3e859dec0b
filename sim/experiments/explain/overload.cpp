#include "squall/sim/experiments/explain/overload.hpp"

#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/explain/variant_runner.hpp"
#include "squall/sim/scenario/marks.hpp"

namespace squall::sim {
namespace {

/// Of the flows that go on, for all their clients.
double bytes_each_second(const Scenario& scenario) {
  double bytes = 0;
  for (const Flow& flow : scenario.flows) {
    const auto [first, end] = scenario.clients_with(flow);
    bytes += flow.listed.empty() ? flow.rate * flow.mean_size() * (end - first) : 0;
  }
  return bytes;
}

/// What the flows make, and what is too narrow for that if anything is.
std::string tell_load(const Scenario& scenario) {
  const auto tell = [](const char* flows, double bits, const char* narrow, double carried) {
    return fmt::format("{} make {:.0f} Mbit/s and {} carries {:g}, so the game must send less",
                       flows, bits / 1e6, narrow, std::round(carried / 1e3) / 1e3);
  };
  double from_server = 0;
  for (std::size_t group = 0; group < scenario.groups.size(); ++group) {
    BothWays<double> bits{};
    for (const Flow& flow : scenario.flows) {
      if (flow.listed.empty() && flow.group.value_or(group) == group)
        bits[flow.direction] += 8 * flow.rate * flow.mean_size();
    }
    for (const Direction way : {up, down}) {
      const Capacity& capacity = scenario.groups[group].link[way].usual.capacity;
      if (capacity.limited() && bits[way] > capacity.mean_bits_per_second())
        return tell("one player's flows", bits[way], "the link", capacity.mean_bits_per_second());
    }
    from_server += bits[down] * scenario.groups[group].count;
  }
  const auto& egress = scenario.server.egress;
  if (egress && from_server > static_cast<double>(egress->bits_per_second))
    return tell("the server's flows", from_server, "its egress",
                static_cast<double>(egress->bits_per_second));
  return fmt::format("its flows make {:.0f} Mbit/s", 8e-6 * bytes_each_second(scenario));
}

/// When the backlog passes 16 MB beyond what is handed over at once, if that is a quarter or more
/// of all that has been sent, and nothing else has happened by then.
std::optional<Time> time_of_overload(const CellPlan& plan) {
  Scenario scenario = plan.scenario();
  double most = 16e6;
  const double each_second = bytes_each_second(scenario);
  for (const Flow& flow : scenario.flows) {
    const auto [first, end] = scenario.clients_with(flow);
    const double size = flow.mean_size() * (end - first);
    most += flow.listed.empty() ? flow.burst * size : 0;
    for (const Creation& each : flow.listed)
      most += each.size > 0 ? 1.0 * each.size * (end - first) : size;
  }
  const double half = std::chrono::duration<double>(scenario.duration).count() / 2;
  if (each_second * half <= most || most >= Simulation::max_held_bytes) return std::nullopt;
  scenario.duration = Duration(std::llround(1e9 * std::min(half, 4 * most / each_second)));
  scenario.drain = 0ns;
  const std::vector<reports::Mark> marks = marks_of(scenario, plan.protocol());
  try {
    run_once(scenario, plan.protocol(), scenario.seed,
             {.most_backlog = static_cast<std::uint64_t>(most)});
  } catch (const Overloaded& overloaded) {
    const auto came_first = [&](const reports::Mark& mark) {
      return !mark.at_random && Time(mark.begin_ns) < overloaded.at;
    };
    if (std::ranges::none_of(marks, came_first)) return overloaded.at;
  }
  return std::nullopt;
}

}  // namespace

std::string shorten_if_overloaded(CellPlan& plan, const Study& study, const Overrides& overrides) {
  // A crowd is searched on fewer clients instead.
  constexpr std::uint32_t most_clients = 64;
  const Scenario& whole = plan.scenario();
  if (plan.protocol().foreign || whole.has_programs() || whole.clients() > most_clients) return "";
  const std::optional<Time> overloaded = time_of_overload(plan);
  if (!overloaded) return "";

  const Duration duration = round_up(*overloaded + 1ns, 100ms);
  if (duration >= whole.duration) return "";
  const Duration drain = whole.drain / (whole.duration / duration) / 1ms * 1ms;
  const std::vector<std::string> settings{"duration=" + spell(duration), "drain=" + spell(drain)};
  Point point = *plan.point;
  try {
    point.scenario = read_cell_with(study, plan, overrides, settings).scenario();
  } catch (const BadInput&) {
    // Something in it begins later.
    return "";
  }
  point.pins.push_back({"duration", fmt::format(R"("{}")", spell(duration))});
  point.pins.push_back({"drain", fmt::format(R"("{}")", spell(drain))});
  plan.point = std::make_shared<Point>(std::move(point));
  return fmt::format(
      "It is overloaded: {0}. Within {1} over 16 MB wait, so these figures are of its first {1} "
      "({2}).",
      tell_load(plan.scenario()), spell(duration), reports::set_flags(settings));
}

}  // namespace squall::sim
