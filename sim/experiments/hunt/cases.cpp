#include "squall/sim/experiments/hunt/cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/hunt/case_parts.hpp"
#include "squall/sim/experiments/hunt/long_case.hpp"
#include "squall/sim/experiments/hunt/program_cases.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {

CaseSeed fresh_case_seed(std::uint64_t seed, std::uint64_t index) {
  return CaseSeed(Random(seed).named("hunt").numbered(index));
}

HuntTarget::HuntTarget(const Study& study, const CellPlan& cell, bool beyond_promises)
    : cell_(cell), reading_(study.reading), beyond_promises_(beyond_promises) {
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

const Json& HuntTarget::transport() const { return (*source_)["transports"][cell_.transport]; }

Json HuntTarget::generate(const CaseSeed& case_seed) const {
  if (protocol().programs) {
    Json alone = *source_;
    alone["transports"] = Json::array({transport()});
    return draw_program_case(case_seed, alone, scenario(), beyond_promises_);
  }
  constexpr int most_attempts = 100;
  Json document = draw_frame(case_seed);
  if (case_seed.is_long()) {
    document["transports"][0] = transport();
    draw_long_case(case_seed, read(document), document);
    return document;
  }
  Scenario bare;
  // Some edge values do not go with the transport's own options; those draws are made again.
  for (int attempt = 0; bare.protocols.empty(); ++attempt) {
    document["transports"][0] =
        attempt < most_attempts ? draw_transport(case_seed, attempt) : transport();
    try {
      bare = read(document);
    } catch (const BadInput&) {
      if (attempt == most_attempts) throw;
    }
  }
  draw_clocks(case_seed, bare, document["transports"][0]);

  const BothWays<Promises> promises = bare.protocols[0].promises();
  const Duration timeout = std::min(promises[up].timeout, promises[down].timeout);
  draw_world(case_seed,
             {bare.duration, beyond_promises_ ? 60s : std::min<Duration>(timeout / 2, 15s),
              beyond_promises_ || asks_for_corruption_ ||
                  (promises[up].detects_damage && promises[down].detects_damage),
              static_cast<std::int64_t>(std::clamp<std::size_t>(promises[up].mtu, 16, 9000)),
              bare.protocols[0]},
             document);
  if (source_->contains("game")) draw_game(case_seed, (*source_)["game"], document);
  return document;
}

Json HuntTarget::generate(std::uint64_t seed, std::uint64_t index) const {
  return generate(fresh_case_seed(seed, index));
}

/// Its times, and a flow to make it a scenario.
Json HuntTarget::draw_frame(const CaseSeed& case_seed) const {
  Draws drain = case_seed.draws("drain");
  Draws start = case_seed.draws("head start");
  const Scenario& own = cell_.scenario();
  Json document{{"duration", spell(case_seed.draws("duration").time(100ms, longest_short_case))},
                {"drain", spell(drain.one_in(2) ? 0s : drain.time(100ms, 10s))},
                {"seed", case_seed.draws("seed").between(1, 1'000'000'000)},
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

Json HuntTarget::draw_transport(const CaseSeed& case_seed, int attempt) const {
  Json edged = transport();
  const auto rarity = static_cast<std::uint64_t>(case_seed.draws("edges").between(2, 8));
  for (const KeyValues& option : protocol().search.options) {
    Draws draws = case_seed.draws(fmt::format("{} {}", option.path, attempt));
    if (!option.edges.empty() && draws.one_in(rarity))
      set_path(edged, option.path, Json::parse(draws.pick(option.edges)));
  }
  if (Draws draws = case_seed.draws(fmt::format("filters {}", attempt));
      !edged.value("filters", Json::array()).empty() && draws.one_in(2))
    edged["filters"] = draw_filters(draws);
  return edged;
}

/// Nobody knows how wide the clock of the user's own code is. The other types list their own wraps.
void HuntTarget::draw_clocks(const CaseSeed& case_seed, const Scenario& bare,
                             Json& transport) const {
  if (!protocol().foreign || transport.contains("clock_start")) return;
  for (const Direction sends : {up, down}) {
    const std::string end = sends == up ? "client" : "server";
    if (Draws draws = case_seed.draws(end + " clock"); draws.one_in(2))
      transport[end].emplace(
          "clock_start",
          draw_clock_start(draws, bare.head_start[sends].value_or(0ns), bare.duration));
  }
}

Scenario HuntTarget::read(Json document) const {
  Reading reading = reading_;
  Scenario scenario = read_scenario(document, reading);
  Protocol& protocol = scenario.protocols[0];
  if (protocol.foreign.prepare) protocol.foreign.prepare(protocol, scenario.clients());
  return scenario;
}

reports::Tally HuntTarget::run(const Json& document, const Hooks& hooks) const {
  const Scenario scenario = read(document);
  Hooks own = hooks;
  own.enough_after = cell_.scenario().drain_ends();
  return run_once(scenario, scenario.protocols[0], scenario.seed, own);
}

std::optional<reports::Violation> HuntTarget::attempt(const Json& document) const {
  const reports::Tally tally = run(document, {.stops_at_violation = true});
  return tally.violations.empty() ? std::nullopt : std::optional(tally.violations.front());
}

}  // namespace squall::sim
