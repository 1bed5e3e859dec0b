#include "squall/sim/search/cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/search/case_parts.hpp"
#include "squall/sim/search/long_case.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

Genes fresh_genes(std::uint64_t seed, std::uint64_t index) {
  return Genes(Random(seed).named("hunt").numbered(index));
}

Quarry::Quarry(const Study& study, const CellPlan& cell, bool beyond_promises)
    : cell_(cell),
      edges_(std::make_shared<Json>(edges_of(cell.protocol()))),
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

Json Quarry::generate(const Genes& genes) const {
  constexpr int most_attempts = 100;
  Json document = draw_frame(genes);
  if (genes.is_long()) {
    document["transports"][0] = transport();
    draw_long_case(genes, read(document), document);
    return document;
  }
  Scenario bare;
  // Some edge values do not go with the transport's own options; those draws are made again.
  for (int attempt = 0; bare.protocols.empty(); ++attempt) {
    document["transports"][0] =
        attempt < most_attempts ? draw_transport(genes, attempt) : transport();
    try {
      bare = read(document);
    } catch (const BadInput&) {
      if (attempt == most_attempts) throw;
    }
  }
  draw_clocks(genes, bare, document["transports"][0]);

  const BothWays<Promises> promises = bare.protocols[0].promises();
  const Duration timeout = std::min(promises[up].timeout, promises[down].timeout);
  draw_world(genes,
             {bare.duration, beyond_promises_ ? 60s : std::min<Duration>(timeout / 2, 15s),
              beyond_promises_ || asks_for_corruption_ ||
                  (promises[up].detects_damage && promises[down].detects_damage),
              static_cast<std::int64_t>(std::clamp<std::size_t>(promises[up].mtu, 16, 9000)),
              bare.protocols[0]},
             document);
  return document;
}

Json Quarry::generate(std::uint64_t seed, std::uint64_t index) const {
  return generate(fresh_genes(seed, index));
}

/// Its times, and a flow to make it a scenario.
Json Quarry::draw_frame(const Genes& genes) const {
  Dice drain = genes.dice("drain");
  Dice start = genes.dice("head start");
  const Scenario& own = cell_.scenario();
  Json document{{"duration", spell(genes.dice("duration").time(100ms, longest_short_case))},
                {"drain", spell(drain.one_in(2) ? 0s : drain.time(100ms, 10s))},
                {"seed", genes.dice("seed").between(1, 1'000'000'000)},
                {"runs", 1},
                {"tick", spell(own.tick)},
                {"head_start",
                 {{"client", spell(start.between(1, 1000) * 1ms)},
                  {"server", spell(start.between(1, 10'000) * 100us)}}},
                {"transports", Json::array()},
                {"traffic", Json::array({{{"rate", 1}, {"size", 1}}})}};
  for (const auto& [key, computer] :
       {std::pair("client", &own.groups[0].computer), {"server", &own.server.computer}}) {
    if (computer->tick != own.tick) document[key]["tick"] = spell(computer->tick);
  }
  return document;
}

Json Quarry::draw_transport(const Genes& genes, int attempt) const {
  Json edged = transport();
  const auto rarity = static_cast<std::uint64_t>(genes.dice("edges").between(2, 8));
  for (const auto& [path, values] : edges_->items()) {
    if (Dice dice = genes.dice(fmt::format("{} {}", path, attempt)); dice.one_in(rarity))
      set_path(edged, path, dice.pick(values));
  }
  if (Dice dice = genes.dice(fmt::format("filters {}", attempt));
      !edged.value("filters", Json::array()).empty() && dice.one_in(2))
    edged["filters"] = draw_filters(dice);
  return edged;
}

/// Nobody knows how wide the clock of the user's own code is. The other types list their own wraps.
void Quarry::draw_clocks(const Genes& genes, const Scenario& bare, Json& transport) const {
  if (!protocol().foreign || transport.contains("clock_start")) return;
  for (const Direction sends : {up, down}) {
    const std::string end = sends == up ? "client" : "server";
    if (Dice dice = genes.dice(end + " clock"); dice.one_in(2))
      transport[end].emplace(
          "clock_start",
          draw_clock_start(dice, bare.head_start[sends].value_or(0ns), bare.duration));
  }
}

Scenario Quarry::read(Json document) const {
  Reading reading = reading_;
  Scenario scenario = read_scenario(document, reading);
  Protocol& protocol = scenario.protocols[0];
  if (protocol.prepare) protocol.prepare(protocol, scenario.clients());
  return scenario;
}

reports::Tally Quarry::run(const Json& document, const Hooks& hooks) const {
  const Scenario scenario = read(document);
  return run_once(scenario, scenario.protocols[0], scenario.seed, hooks);
}

std::optional<reports::Violation> Quarry::attempt(const Json& document) const {
  const reports::Tally tally = run(document);
  return tally.violations.empty() ? std::nullopt : std::optional(tally.violations.front());
}

}  // namespace squall::sim
