#include "squall/sim/search/cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

/// What a case may do to its transport.
struct Terrain {
  Duration duration;
  Duration longest_blackout;
  bool may_corrupt;
  std::int64_t mtu;
  const Protocol& protocol;
};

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

/// Each fault is on in only some cases, since one that is always on can hide what another shows.
Json draw_link(Dice& dice, const Terrain& terrain) {
  const Duration delay = dice.time(1ms, 120ms);
  Json link{{"delay", spell(delay)}};
  if (dice.one_in(3)) {
    link["delay"] = {{"min", spell(delay)}, {"max", spell(delay + dice.time(1ms, 200ms))}};
    if (dice.one_in(2)) link["delay"]["varies_over"] = spell(dice.time(5ms, 2s));
    link["keep_order"] = dice.one_in(2);
  }
  if (!dice.one_in(3)) {
    const Json loss = draw_loss(dice);
    (dice.one_in(3) ? link[dice.one_in(2) ? "up" : "down"] : link)["loss"] = loss;
  }
  if (dice.one_in(3)) link["duplicate"] = dice.percent(2, 50);
  if (dice.one_in(3))
    link["reorder"] = {{"share", dice.percent(2, 40)}, {"by", spell(dice.time(2ms, 2s))}};
  if (terrain.may_corrupt && dice.one_in(3)) link["corrupt"] = dice.percent(2, 50);
  if (dice.one_in(8)) draw_bottleneck(dice, link);
  if (dice.one_in(12))
    link.update(
        {{"mtu", dice.between(576, 1500)}, {"oversize", dice.pick<Json>({"drop", "fragment"})}});
  if (dice.one_in(3)) link["timeline"].push_back(draw_blackout(dice, terrain));
  if (dice.one_in(10)) link["outages"].push_back(draw_outage(dice, terrain));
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

Json draw_flow(Dice& dice, const Terrain& terrain, std::size_t index) {
  const std::int64_t count = dice.scaled(2, dice.one_in(20) ? 1500 : 200);
  Json flow{
      {"name", fmt::format("flow{}", index + 1)},
      {"from", dice.pick<Json>({"client", "client", "server"})},
      {"rate", static_cast<double>(count) * 1000 / static_cast<double>(terrain.duration / 1ms)},
      {"arrival", dice.pick<Json>({"periodic", "poisson"})},
      {"size", draw_size(dice, terrain.mtu)},
      {"reliability", dice.pick<Json>({"reliable", "reliable", "reliable", "unreliable",
                                       "unreliable", "passenger", "critical", "critical"})}};
  if (dice.one_in(5)) flow["burst"] = dice.scaled(2, count);
  if (dice.one_in(6)) flow["reply"] = dice.scaled(1, 2 * terrain.mtu);
  if (terrain.protocol.channels > 1)
    flow["channel"] = dice.between(1, std::min(terrain.protocol.channels, 4U));
  return flow;
}

Json draw_filters(Dice& dice) {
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

Json draw_event(Dice& dice, const Terrain& terrain) {
  const CommandType& command = command_type(dice.pick(terrain.protocol.commands));
  Json event{{"at", dice.instant(terrain.duration)}, {"do", command.name}};
  if (command.draw != nullptr) command.draw(dice, event);
  return event;
}

}  // namespace

Quarry::Quarry(const Study& study, const CellPlan& cell, bool beyond_promises)
    : cell_(cell),
      edges_(std::make_shared<Json>(Json::parse(transport_type(cell.protocol().type).edges))),
      reading_(study.reading),
      beyond_promises_(beyond_promises) {
  Json source = Json::parse(study.source);
  const Json sweep = source.value("sweep", Json::object());
  for (const auto& [path, values] : sweep.items()) {
    const auto pin = std::ranges::find(cell.point->pins, path, &reports::Setting::key);
    set_path(source, path, pin == cell.point->pins.end() ? values[0] : Json::parse(pin->json));
  }
  source_ = std::make_shared<Json>(std::move(source));
  for (const Path& path : cell.scenario().groups[0].link)
    asks_for_corruption_ = asks_for_corruption_ || path.usual.corrupt > 0;
}

const Json& Quarry::transport() const { return (*source_)["transports"][cell_.transport]; }

Json Quarry::generate(std::uint64_t seed, std::uint64_t index) const {
  Random random = Random(seed).named("hunt").numbered(index);
  // Some edge values do not go with the transport's own options; those draws are made again.
  while (true) {
    try {
      return draw_case(random);
    } catch (const BadInput&) {
      continue;
    }
  }
}

Json Quarry::draw_case(Random& random) const {
  Dice dice(random);
  Json edged = transport();
  const auto rarity = static_cast<std::uint64_t>(dice.between(2, 8));
  for (const auto& [path, values] : edges_->items()) {
    if (dice.one_in(rarity)) set_path(edged, path, dice.pick(values));
  }
  if (!edged.value("filters", Json::array()).empty() && dice.one_in(2))
    edged["filters"] = draw_filters(dice);
  const Duration duration = dice.time(100ms, 8s);
  Json document{{"duration", spell(duration)},
                {"drain", spell(dice.one_in(2) ? 0s : dice.time(100ms, 10s))},
                {"seed", dice.between(1, 1'000'000'000)},
                {"runs", 1},
                {"tick", spell(cell_.scenario().tick)},
                {"head_start",
                 {{"client", spell(dice.between(1, 1000) * 1ms)},
                  {"server", spell(dice.between(1, 10'000) * 100us)}}},
                {"transports", Json::array({edged})},
                {"traffic", Json::array({{{"rate", 1}, {"size", 1}}})}};

  const Scenario& own = cell_.scenario();
  for (const auto& [key, computer] :
       {std::pair("client", &own.groups[0].computer), {"server", &own.server.computer}}) {
    if (computer->tick != own.tick) document[key]["tick"] = spell(computer->tick);
  }

  const Scenario bare = read(document);
  const BothWays<Promises> promises = bare.protocols[0].promises();
  const Duration timeout = std::min(promises[up].timeout, promises[down].timeout);
  const Terrain terrain{
      duration, beyond_promises_ ? 60s : std::min<Duration>(timeout / 2, 15s),
      beyond_promises_ || asks_for_corruption_ ||
          (promises[up].detects_damage && promises[down].detects_damage),
      static_cast<std::int64_t>(std::clamp<std::size_t>(promises[up].mtu, 16, 9000)),
      bare.protocols[0]};
  document["link"] = draw_link(dice, terrain);
  for (const char* key : {"client", "server"}) {
    if (!dice.one_in(6)) continue;
    draw_computer(dice, terrain, *document.emplace(key, Json::object()).first);
  }
  document["traffic"].clear();
  for (auto flows = dice.between(1, 3); flows > 0; --flows)
    document["traffic"].push_back(draw_flow(dice, terrain, document["traffic"].size()));
  if (!terrain.protocol.commands.empty() && dice.one_in(2)) {
    for (auto events = dice.scaled(1, 6); events > 0; --events)
      document["events"].push_back(draw_event(dice, terrain));
  }
  return document;
}

Scenario Quarry::read(Json document) const {
  Reading reading = reading_;
  Scenario scenario = read_scenario(document, reading);
  scenario.protocols[0].known_promises = cell_.protocol().known_promises;
  return scenario;
}

reports::Tally Quarry::run(const Json& document) const {
  const Scenario scenario = read(document);
  return run_once(scenario, scenario.protocols[0], scenario.seed);
}

std::optional<reports::Violation> Quarry::attempt(const Json& document) const {
  const reports::Tally tally = run(document);
  return tally.violations.empty() ? std::nullopt : std::optional(tally.violations.front());
}

}  // namespace squall::sim
