#include "squall/sim/search/case_parts.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

Json draw_blackout(Dice& dice, const Terrain& terrain) {
  Json phase{{"at", dice.instant(terrain.duration)},
             {"for", spell(dice.time(20ms, terrain.longest_blackout))}};
  const std::int64_t ways = dice.between(0, 2);
  (ways == 0 ? phase : phase[ways == 1 ? "up" : "down"])["loss"] = "100%";
  return phase;
}

Json draw_loss(Dice& dice) {
  Json share = dice.percent(2, 45);
  if (dice.one_in(2)) return share;
  if (dice.one_in(2)) return {{"share", share}, {"burst", dice.between(2, 8)}};
  return {{"share", share}, {"lasting", spell(dice.time(5ms, 500ms))}};
}

Json draw_outage(Dice& dice, const Terrain& terrain) {
  const Duration length = dice.time(20ms, terrain.longest_blackout);
  return {{"for", spell(length)},
          {"about_every", spell(2 * length + dice.time(100ms, 8s))},
          {"datagrams", dice.pick<Json>({"dropped", "held"})}};
}

void draw_bottleneck(Dice& dice, Json& link) {
  const bool is_shared = dice.one_in(2);
  // A download at a high rate would cost far more than the case itself.
  const std::int64_t kbit = dice.scaled(64, is_shared ? 600 : 4000);
  link["rate"] = fmt::format("{}kbit/s", kbit);
  if (dice.one_in(3)) link["discipline"] = "fq_codel";
  if (dice.one_in(5)) link["queue"] = "unlimited";
  if (!is_shared) return;
  Json competitor{{"type", "tcp"}};
  if (dice.one_in(2))
    competitor = {{"type", "constant"},
                  {"rate", fmt::format("{}kbit/s", dice.between(kbit / 2, kbit * 5 / 4))}};
  link[dice.one_in(2) ? "up" : "down"]["competing"].push_back(competitor);
}

/// Nothing here is left to the seed, so that a case can be made explicit.
void draw_computer(Dice& dice, const Terrain& terrain, Json& computer) {
  if (dice.one_in(3)) computer["tick"] = spell(dice.time(2ms, 50ms));
  if (dice.one_in(3)) computer["lateness"] = spell(dice.time(1ms, 40ms));
  if (dice.one_in(2))
    computer["stalls"] = {{"at", dice.instant(terrain.duration)},
                          {"for", spell(dice.time(20ms, terrain.longest_blackout))}};
  if (dice.one_in(2)) computer["reads"] = dice.pick<Json>({"each_tick", "each_tick", 1, 4});
  if (dice.one_in(3)) computer["socket_buffer"] = dice.scaled(1500, 64'000);
}

void draw_delay(const Genes& genes, Json& link) {
  const Duration delay = genes.dice("delay").time(1ms, 120ms);
  link["delay"] = spell(delay);
  Dice dice = genes.dice("jitter");
  if (!dice.one_in(3)) return;
  link["delay"] = {{"min", spell(delay)}, {"max", spell(delay + dice.time(1ms, 200ms))}};
  link["delay"]["varies_over"] = dice.one_in(2) ? spell(dice.time(5ms, 2s)) : "datagram";
  link["keep_order"] = dice.one_in(2);
}

/// Each fault is on in only some cases, since one that is always on can hide what another shows.
Json draw_link(const Genes& genes, const Terrain& terrain) {
  Json link;
  draw_delay(genes, link);
  if (Dice dice = genes.dice("loss"); !dice.one_in(3)) {
    const Json loss = draw_loss(dice);
    (dice.one_in(3) ? link[dice.one_in(2) ? "up" : "down"] : link)["loss"] = loss;
  }
  if (Dice dice = genes.dice("duplicate"); dice.one_in(3)) link["duplicate"] = dice.percent(2, 50);
  if (Dice dice = genes.dice("reorder"); dice.one_in(3))
    link["reorder"] = {{"share", dice.percent(2, 40)}, {"by", spell(dice.time(2ms, 2s))}};
  if (Dice dice = genes.dice("corrupt"); terrain.may_corrupt && dice.one_in(3))
    link["corrupt"] = dice.percent(2, 50);
  // Flags lie at the front, and a bit drawn from a whole datagram seldom hits a given one.
  if (Dice dice = genes.dice("header bit"); terrain.may_corrupt && dice.one_in(4))
    link["script"].push_back({{"datagram", dice.scaled(1, 20)},
                              {"count", dice.scaled(1, 40)},
                              {"do", "corrupt"},
                              {"bit", dice.between(0, dice.one_in(2) ? 15 : 127)}});
  if (Dice dice = genes.dice("bottleneck"); dice.one_in(8)) draw_bottleneck(dice, link);
  if (Dice dice = genes.dice("path mtu"); dice.one_in(12))
    link.update(
        {{"mtu", dice.between(576, 1500)}, {"oversize", dice.pick<Json>({"drop", "fragment"})}});
  if (Dice dice = genes.dice("blackout"); dice.one_in(3))
    link["timeline"].push_back(draw_blackout(dice, terrain));
  if (Dice dice = genes.dice("outage"); dice.one_in(10))
    link["outages"].push_back(draw_outage(dice, terrain));
  return link;
}

Json draw_size(Dice& dice, std::int64_t mtu) {
  switch (dice.between(0, 7)) {
    case 0:
      return {{"min", 1}, {"max", 8}};
    case 1:
      return {{"min", std::max<std::int64_t>(1, mtu - 48)}, {"max", mtu + 8}};
    case 2:
      return {{"min", 1}, {"max", 4 * mtu}};
    case 3:
      return {{"min", 250}, {"max", 260}};
    case 4:
      return dice.scaled(1, 3 * mtu);
    default:
      return dice.scaled(4, std::max<std::int64_t>(mtu / 6, 8));
  }
}

Json draw_flow(const Genes& genes, const Terrain& terrain, std::int64_t index,
               std::int64_t clients) {
  const std::string name = fmt::format("flow{}", index + 1);
  Dice amount = genes.dice(name + " count");
  Dice size = genes.dice(name + " size");
  Dice dice = genes.dice(name);
  const std::int64_t count = amount.scaled(2, (amount.one_in(20) ? 1500 : 200) / clients);
  Json flow{
      {"name", name},
      {"from", dice.pick<Json>({"client", "client", "server"})},
      {"rate", static_cast<double>(count) * 1000 / static_cast<double>(terrain.duration / 1ms)},
      {"arrival", dice.pick<Json>({"periodic", "poisson"})},
      {"size", draw_size(size, terrain.mtu)},
      {"reliability", dice.pick<Json>({"reliable", "reliable", "reliable", "unreliable",
                                       "unreliable", "passenger", "critical", "critical"})}};
  if (dice.one_in(5)) flow["burst"] = dice.scaled(2, count);
  if (dice.one_in(6)) flow["reply"] = dice.scaled(1, 2 * terrain.mtu);
  if (terrain.protocol.channels > 1)
    flow["channel"] = dice.between(1, std::min(terrain.protocol.channels, 4U));
  return flow;
}

Json draw_event(Dice dice, const Terrain& terrain, std::int64_t clients) {
  const CommandType& command = command_type(dice.pick(terrain.protocol.commands));
  Json event{{"at", dice.instant(terrain.duration)}, {"do", command.name}};
  if (command.draw != nullptr) command.draw(dice, event);
  if (clients > 1 && !dice.one_in(3))
    event["group"] = group_of_client(static_cast<std::size_t>(dice.between(0, clients - 1)));
  return event;
}

/// Clients can meet only in a server that they share, or in the user's own code.
std::int64_t draw_client_count(Dice dice, const Protocol& protocol) {
  const bool is_several =
      protocol.shared_server ? dice.one_in(2) : protocol.foreign && dice.one_in(5);
  return is_several ? dice.scaled(2, max_case_clients) : 1;
}

}  // namespace

void draw_world(const Genes& genes, const Terrain& terrain, Json& document) {
  document["link"] = draw_link(genes, terrain);
  for (const char* key : {"client", "server"}) {
    if (Dice dice = genes.dice(key); dice.one_in(6))
      draw_computer(dice, terrain, *document.emplace(key, Json::object()).first);
  }
  const std::int64_t clients = draw_client_count(genes.dice("clients"), terrain.protocol);
  for (std::size_t client = 0; clients > 1 && std::cmp_less(client, clients); ++client)
    document["clients"].push_back({{"name", group_of_client(client)}, {"count", 1}});
  document["traffic"] = Json::array();
  for (std::int64_t flow = 0, flows = genes.dice("flows").between(1, 3); flow < flows; ++flow)
    document["traffic"].push_back(draw_flow(genes, terrain, flow, clients));
  Dice dice = genes.dice("events");
  if (terrain.protocol.commands.empty() || dice.one_in(2)) return;
  for (auto event = dice.scaled(1, 6); event > 0; --event)
    document["events"].push_back(
        draw_event(genes.dice(fmt::format("event{}", event)), terrain, clients));
}

Json draw_filters(Dice dice) {
  Json filters = Json::array();
  for (auto count = dice.scaled(1, 2); count > 0; --count) {
    const std::string time = spell(dice.one_in(4) ? 0ms : dice.time(1ms, 500ms));
    filters.push_back(
        dice.one_in(2) ? Json{{"type", "repeat"}, {"copies", dice.between(1, 3)}, {"spacing", time}}
                       : Json{{"type", "fec"},
                              {"data", dice.scaled(1, 32)},
                              {"parity", dice.between(1, 3)},
                              {"wait", time}});
  }
  return filters;
}

std::int64_t draw_clock_start(Dice& dice, Duration head_start, Duration duration) {
  // Sixteen bits of microseconds wrap many times in every case.
  constexpr std::array<Duration, 6> wraps{0x8000 * 1ms,      0x10000 * 1ms,     0x80000000L * 1ms,
                                          0x100000000 * 1ms, 0x80000000L * 1us, 0x100000000 * 1us};
  const Duration wrap = dice.pick(wraps);
  return (wrap - head_start) / 1ms - dice.between(1, duration / 1ms);
}

std::string group_of_client(std::size_t client) { return fmt::format("client{}", client); }

}  // namespace squall::sim
