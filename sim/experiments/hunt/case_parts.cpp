#include "squall/sim/experiments/hunt/case_parts.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

Json draw_blackout(Draws& draws, const CaseBounds& bounds) {
  Json phase{{"at", draws.instant(bounds.duration)},
             {"for", spell(draws.time(20ms, bounds.longest_blackout))}};
  const std::int64_t ways = draws.between(0, 2);
  (ways == 0 ? phase : phase[ways == 1 ? "up" : "down"])["loss"] = "100%";
  return phase;
}

Json draw_loss(Draws& draws) {
  Json share = draws.percent(2, 45);
  if (draws.one_in(2)) return share;
  if (draws.one_in(2)) return {{"share", share}, {"burst", draws.between(2, 8)}};
  return {{"share", share}, {"lasting", spell(draws.time(5ms, 500ms))}};
}

Json draw_outage(Draws& draws, const CaseBounds& bounds) {
  const Duration length = draws.time(20ms, bounds.longest_blackout);
  return {{"for", spell(length)},
          {"about_every", spell(2 * length + draws.time(100ms, 8s))},
          {"datagrams", draws.pick<Json>({"dropped", "held"})}};
}

void draw_bottleneck(Draws& draws, Json& link) {
  const bool is_shared = draws.one_in(2);
  // A download at a high rate would cost far more than the case itself.
  const std::int64_t kbit = draws.scaled(64, is_shared ? 600 : 4000);
  link["rate"] = fmt::format("{}kbit/s", kbit);
  if (draws.one_in(3)) link["discipline"] = "fq_codel";
  if (draws.one_in(5)) link["queue"] = "unlimited";
  if (!is_shared) return;
  Json competitor{{"type", "tcp"}};
  if (draws.one_in(2))
    competitor = {{"type", "constant"},
                  {"rate", fmt::format("{}kbit/s", draws.between(kbit / 2, kbit * 5 / 4))}};
  link[draws.one_in(2) ? "up" : "down"]["competing"].push_back(competitor);
}

/// Nothing here is left to the seed, so that a case can be made explicit.
void draw_computer(Draws& draws, const CaseBounds& bounds, Json& computer) {
  if (draws.one_in(3)) computer["tick"] = spell(draws.time(2ms, 50ms));
  if (draws.one_in(3)) computer["lateness"] = spell(draws.time(1ms, 40ms));
  if (draws.one_in(2))
    computer["stalls"] = {{"at", draws.instant(bounds.duration)},
                          {"for", spell(draws.time(20ms, bounds.longest_blackout))}};
  if (draws.one_in(2)) computer["reads"] = draws.pick<Json>({"each_tick", "each_tick", 1, 4});
  if (draws.one_in(3)) computer["socket_buffer"] = draws.scaled(1500, 64'000);
}

void draw_delay(const CaseSeed& case_seed, Json& link) {
  const Duration delay = case_seed.draws("delay").time(1ms, 120ms);
  link["delay"] = spell(delay);
  Draws draws = case_seed.draws("jitter");
  if (!draws.one_in(3)) return;
  link["delay"] = {{"min", spell(delay)}, {"max", spell(delay + draws.time(1ms, 200ms))}};
  link["delay"]["varies_over"] = draws.one_in(2) ? spell(draws.time(5ms, 2s)) : "datagram";
  link["keep_order"] = draws.one_in(2);
}

/// Each fault is on in only some cases, since one that is always on can hide what another shows.
Json draw_link(const CaseSeed& case_seed, const CaseBounds& bounds) {
  Json link;
  draw_delay(case_seed, link);
  if (Draws draws = case_seed.draws("loss"); !draws.one_in(3)) {
    const Json loss = draw_loss(draws);
    (draws.one_in(3) ? link[draws.one_in(2) ? "up" : "down"] : link)["loss"] = loss;
  }
  if (Draws draws = case_seed.draws("duplicate"); draws.one_in(3))
    link["duplicate"] = draws.percent(2, 50);
  if (Draws draws = case_seed.draws("reorder"); draws.one_in(3))
    link["reorder"] = {{"share", draws.percent(2, 40)}, {"by", spell(draws.time(2ms, 2s))}};
  if (Draws draws = case_seed.draws("corrupt"); bounds.may_corrupt && draws.one_in(3))
    link["corrupt"] = draws.percent(2, 50);
  // Flags lie at the front, and a bit drawn from a whole datagram seldom hits a given one.
  if (Draws draws = case_seed.draws("header bit"); bounds.may_corrupt && draws.one_in(4))
    link["script"].push_back({{"datagram", draws.scaled(1, 20)},
                              {"count", draws.scaled(1, 40)},
                              {"do", "corrupt"},
                              {"bit", draws.between(0, draws.one_in(2) ? 15 : 127)}});
  if (Draws draws = case_seed.draws("bottleneck"); draws.one_in(8)) draw_bottleneck(draws, link);
  if (Draws draws = case_seed.draws("path mtu"); draws.one_in(12))
    link.update(
        {{"mtu", draws.between(576, 1500)}, {"oversize", draws.pick<Json>({"drop", "fragment"})}});
  if (Draws draws = case_seed.draws("blackout"); draws.one_in(3))
    link["timeline"].push_back(draw_blackout(draws, bounds));
  if (Draws draws = case_seed.draws("outage"); draws.one_in(10))
    link["outages"].push_back(draw_outage(draws, bounds));
  return link;
}

Json draw_size(Draws& draws, std::int64_t mtu) {
  switch (draws.between(0, 7)) {
    case 0:
      return {{"min", 1}, {"max", 8}};
    case 1:
      return {{"min", std::max<std::int64_t>(1, mtu - 48)}, {"max", mtu + 8}};
    case 2:
      return {{"min", 1}, {"max", 4 * mtu}};
    case 3:
      return {{"min", 250}, {"max", 260}};
    case 4:
      return draws.scaled(1, 3 * mtu);
    default:
      return draws.scaled(4, std::max<std::int64_t>(mtu / 6, 8));
  }
}

Json draw_flow(const CaseSeed& case_seed, const CaseBounds& bounds, std::int64_t index,
               std::int64_t clients) {
  const std::string name = fmt::format("flow{}", index + 1);
  Draws amount = case_seed.draws(name + " count");
  Draws size = case_seed.draws(name + " size");
  Draws draws = case_seed.draws(name);
  const std::int64_t count = amount.scaled(2, (amount.one_in(20) ? 1500 : 200) / clients);
  Json flow{
      {"name", name},
      {"from", draws.pick<Json>({"client", "client", "server"})},
      {"rate", static_cast<double>(count) * 1000 / static_cast<double>(bounds.duration / 1ms)},
      {"arrival", draws.pick<Json>({"periodic", "poisson"})},
      {"size", draw_size(size, bounds.mtu)},
      {"reliability", draws.pick<Json>({"reliable", "reliable", "reliable", "unreliable",
                                        "unreliable", "passenger", "critical", "critical"})}};
  if (draws.one_in(5)) flow["burst"] = draws.scaled(2, count);
  if (draws.one_in(6)) flow["reply"] = draws.scaled(1, 2 * bounds.mtu);
  if (bounds.protocol.channels > 1)
    flow["channel"] = draws.between(1, std::min(bounds.protocol.channels, 4U));
  return flow;
}

Json draw_event(Draws draws, const CaseBounds& bounds, std::int64_t clients) {
  const CommandType& command = command_type(draws.pick(bounds.protocol.commands));
  Json event{{"at", draws.instant(bounds.duration)}, {"do", command.name}};
  if (command.draw != nullptr) command.draw(draws, event);
  if (clients > 1 && !draws.one_in(3))
    event["group"] = group_of_client(static_cast<std::size_t>(draws.between(0, clients - 1)));
  return event;
}

/// Clients can meet only in a server that they share, or in the user's own code.
std::int64_t draw_client_count(Draws draws, const Protocol& protocol) {
  const bool is_several =
      protocol.shared_server ? draws.one_in(2) : protocol.foreign && draws.one_in(5);
  return is_several ? draws.scaled(2, max_case_clients) : 1;
}

}  // namespace

void draw_world(const CaseSeed& case_seed, const CaseBounds& bounds, Json& document) {
  document["link"] = draw_link(case_seed, bounds);
  for (const char* key : {"client", "server"}) {
    if (Draws draws = case_seed.draws(key); draws.one_in(6))
      draw_computer(draws, bounds, *document.emplace(key, Json::object()).first);
  }
  const std::int64_t clients = draw_client_count(case_seed.draws("clients"), bounds.protocol);
  for (std::size_t client = 0; clients > 1 && std::cmp_less(client, clients); ++client)
    document["clients"].push_back({{"name", group_of_client(client)}, {"count", 1}});
  document["traffic"] = Json::array();
  for (std::int64_t flow = 0, flows = case_seed.draws("flows").between(1, 3); flow < flows; ++flow)
    document["traffic"].push_back(draw_flow(case_seed, bounds, flow, clients));
  Draws draws = case_seed.draws("events");
  if (bounds.protocol.commands.empty() || draws.one_in(2)) return;
  for (auto event = draws.scaled(1, 6); event > 0; --event)
    document["events"].push_back(
        draw_event(case_seed.draws(fmt::format("event{}", event)), bounds, clients));
}

void draw_game(const CaseSeed& case_seed, Json game, Json& document) {
  Draws draws = case_seed.draws("game");
  if (draws.one_in(2)) return;
  // The case's transport may have fewer.
  game.erase("channel");
  if (!document.contains("clients") && folded(game["type"].get<std::string>()) == "lockstep") {
    for (std::size_t client = 0, count = draws.one_in(2) ? 2 : 3; client < count; ++client)
      document["clients"].push_back({{"name", group_of_client(client)}, {"count", 1}});
  }
  if (draws.one_in(2)) document["traffic"].clear();
  document["game"] = std::move(game);
}

Json draw_filters(Draws draws) {
  Json filters = Json::array();
  for (auto count = draws.scaled(1, 2); count > 0; --count) {
    const std::string time = spell(draws.one_in(4) ? 0ms : draws.time(1ms, 500ms));
    filters.push_back(
        draws.one_in(2)
            ? Json{{"type", "repeat"}, {"copies", draws.between(1, 3)}, {"spacing", time}}
            : Json{{"type", "fec"},
                   {"data", draws.scaled(1, 32)},
                   {"parity", draws.between(1, 3)},
                   {"wait", time}});
  }
  return filters;
}

std::int64_t draw_clock_start(Draws& draws, Duration head_start, Duration duration) {
  // Sixteen bits of microseconds wrap many times in every case.
  constexpr std::array<Duration, 6> wraps{0x8000 * 1ms,      0x10000 * 1ms,     0x80000000L * 1ms,
                                          0x100000000 * 1ms, 0x80000000L * 1us, 0x100000000 * 1us};
  const Duration wrap = draws.pick(wraps);
  return (wrap - head_start) / 1ms - draws.between(1, duration / 1ms);
}

std::string group_of_client(std::size_t client) { return fmt::format("client{}", client); }

}  // namespace squall::sim
