#include "squall/sim/experiments/hunt/long_case.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

/// Some wraps go wrong only with a datagram missing or out of place.
Json draw_mild_link(Draws draws) {
  Json link{{"delay", spell(draws.time(1ms, 10ms))}};
  if (draws.one_in(2)) link["loss"] = draws.percent(1, 5);
  if (draws.one_in(3)) link["duplicate"] = draws.percent(2, 20);
  if (draws.one_in(3))
    link["reorder"] = {{"share", draws.percent(2, 10)}, {"by", spell(draws.time(5ms, 50ms))}};
  return link;
}

}  // namespace

void draw_long_case(const CaseSeed& case_seed, const Scenario& bare, Json& document) {
  // 2^16, and enough more that what follows the wrap shows, though some are lost.
  constexpr std::int64_t messages = 72'000;
  // One in each tick has a datagram to itself, unless the transport sends less often than that.
  const Duration gap = std::clamp<Duration>(std::ranges::max(bare.ticks().longest), 1ms, 50ms);
  const std::size_t mtu = std::clamp<std::size_t>(bare.protocols[0].promises()[up].mtu, 16, 1500);
  document["duration"] = spell(round_up(messages * gap, 1s));
  document["link"] = draw_mild_link(case_seed.draws("link"));
  document["traffic"] = Json::array();
  for (const char* reliability : {"reliable", "unreliable"}) {
    Draws draws = case_seed.draws(reliability);
    document["traffic"].push_back({{"name", reliability},
                                   {"from", draws.pick<Json>({"client", "server"})},
                                   {"rate", 1s / std::chrono::duration<double>(gap)},
                                   // No two of the larger fit one datagram.
                                   {"size", draws.one_in(3) ? mtu / 2 + 1 : 8},
                                   {"reliability", reliability}});
  }
}

std::uint64_t unlisted_messages(const Scenario& scenario) {
  double rate = 0;
  for (const Flow& flow : scenario.flows) rate += flow.listed.empty() ? flow.rate : 0;
  return static_cast<std::uint64_t>(rate *
                                    std::chrono::duration<double>(scenario.duration).count());
}

bool is_long(const Scenario& scenario) {
  return scenario.duration > longest_short_case && unlisted_messages(scenario) > 500;
}

}  // namespace squall::sim
