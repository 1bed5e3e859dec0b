#include "squall/sim/experiments/explain/trial_size.hpp"

#include <cmath>

#include "squall/sim/scenario/marks.hpp"

namespace squall::sim {
namespace {

/// All of them, where what one meets depends on how many others there are.
std::uint32_t fewest_clients_for(const Scenario& scenario) {
  const auto tells_clients_apart = [](const Flow& flow) {
    return flow.stagger || std::ranges::any_of(flow.listed, [](const Creation& each) {
             return each.client != Creation::each_client;
           });
  };
  const bool is_one_match =
      scenario.game && std::holds_alternative<LockstepRules>(scenario.game->kind);
  if (is_one_match || scenario.server.computer.has_limited_socket() ||
      std::ranges::any_of(scenario.flows, tells_clients_apart))
    return scenario.clients();
  std::uint64_t fewest = scenario.groups.size();
  if (const auto& egress = scenario.server.egress) {
    // It shrinks with them, and must not take long over a single packet.
    constexpr std::uint64_t ample_rate = 10'000'000;
    fewest =
        std::max(fewest, std::clamp<std::uint64_t>(
                             scenario.clients() * ample_rate / egress->bits_per_second, 16, 64));
  }
  return static_cast<std::uint32_t>(fewest);
}

Duration shortest_duration_for(const Scenario& scenario) {
  const auto has_its_own_times = [](const Path& path) {
    return !path.script.empty() || path.usual.capacity.trace;
  };
  Time latest_start{};
  for (const reports::Mark& mark : marks_of(scenario, scenario.protocols[0])) {
    if (mark.at_random) return scenario.duration;
    latest_start = std::max(latest_start, Time(mark.end_ns));
  }
  for (const Group& group : scenario.groups) {
    if (std::ranges::any_of(group.link, has_its_own_times)) return scenario.duration;
  }
  for (const Flow& flow : scenario.flows) {
    const double gap = flow.listed.empty() ? std::min(flow.burst / flow.rate, 1e6) : 0;
    const Time first = flow.listed.empty() ? flow.at : flow.listed[0].at;
    latest_start = std::max(latest_start, first + Duration(std::llround(1e9 * gap)));
  }
  return latest_start + std::max<Duration>(1s, scenario.duration / 10);
}

}  // namespace

TrialSize TrialSize::worth(double runs, const Scenario& scenario, bool may_be_shorter) {
  constexpr std::uint32_t a_crowd = 100;
  TrialSize size{
      {scenario.seed,
       std::clamp<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(runs)), 1, scenario.runs)}};
  if (runs >= 1 || scenario.has_programs()) return size;
  const std::uint32_t all = scenario.clients();
  const std::uint32_t fewer =
      std::max(static_cast<std::uint32_t>(std::ceil(runs * all)), fewest_clients_for(scenario));
  if (2 * fewer <= all) size.clients = fewer;
  // Then all the scenario's own seeds stay fresh, and each is dear.
  if (size.clients && all >= a_crowd) size.seeds.first += scenario.runs + 1000;
  const auto shorter =
      std::max(std::chrono::ceil<Duration>(runs / size.runs_of(scenario) * scenario.duration),
               shortest_duration_for(scenario));
  if (may_be_shorter && 2 * shorter <= scenario.duration) size.duration = shorter;
  return size;
}

double TrialSize::runs_of(const Scenario& scenario) const {
  return static_cast<double>(seeds.count) * clients.value_or(scenario.clients()) /
         scenario.clients() *
         (std::chrono::duration<double>(duration.value_or(scenario.duration)) / scenario.duration);
}

Scenario TrialSize::applied_to(Scenario scenario) const {
  scenario.seed = seeds.first;
  scenario.runs = seeds.count;
  scenario.duration = duration.value_or(scenario.duration);
  if (!clients) return scenario;
  const std::uint64_t all = scenario.clients();
  for (Group& group : scenario.groups) {
    const std::uint64_t share = (std::uint64_t{group.count} * *clients + all / 2) / all;
    group.count = std::max(static_cast<std::uint32_t>(share), 1U);
  }
  const std::uint32_t left = scenario.clients();
  scenario.server.instances = std::min(scenario.server.instances, left);
  if (auto& egress = scenario.server.egress) {
    constexpr std::uint64_t a_few_packets = 6000;
    egress->bits_per_second = std::max<std::uint64_t>(egress->bits_per_second * left / all, 1);
    if (egress->queue && *egress->queue != unlimited_queue)
      egress->queue = static_cast<std::size_t>(
          std::max(std::uint64_t{*egress->queue} * left / all, a_few_packets));
  }
  return scenario;
}

}  // namespace squall::sim
