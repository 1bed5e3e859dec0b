#include "squall/sim/scenario/game.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/event_keys.hpp"
#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {
namespace {

constexpr std::uint32_t largest_input = 1000;

Duration periods_of(double count, double rate) {
  return Duration(std::llround(count * 1e9 / rate));
}

void declare_rate_and_input(Keys& keys, auto& rules, const char* of_rate) {
  keys.usual("rate", of_rate).number(rules.rate, 0.1, 1000);
  keys.usual("input", "The bytes of one player's input.").integer(rules.input, 1, largest_input);
}

void refuse_a_time(const Value& delay, const char* steps) {
  if (delay && delay.json().is_string())
    delay.fail(fmt::format("counts {}, so write a whole number with no quotes or unit", steps));
}

void suggest_input_delays(const Value& key, std::uint32_t written, std::uint32_t least,
                          std::uint32_t most) {
  key.remedy("an input delay of {}").worth_trying({written + 1, written + 2, written + 4});
  for (std::uint32_t delay = least; delay <= most; ++delay)
    key.remedy("an input delay of {}").worth_combining({delay});
}

Flow flow_of_game(const char* name, Direction direction, double rate, std::uint32_t least,
                  std::uint32_t most, Reliability reliability) {
  Flow flow;
  flow.name = name;
  flow.direction = direction;
  flow.rate = rate;
  flow.min_size = least;
  flow.max_size = most;
  flow.reliability = reliability;
  flow.is_games = true;
  // A slow game's own beat is no freeze.
  flow.freeze_after = std::max(flow.freeze_after, periods_of(2, rate));
  return flow;
}

BothWays<Flow> declare_rules(Keys& keys, LockstepRules& rules, std::uint32_t players) {
  declare_rate_and_input(keys, rules, "Turns a second.");
  const Value delay =
      keys.usual("input_delay", "A player sends its input for the turn so many ahead.");
  refuse_a_time(delay, "turns");
  delay.integer(rules.input_delay, 1, 1000);
  suggest_input_delays(delay, rules.input_delay, 1,
                       std::clamp(static_cast<std::uint32_t>(2 * rules.rate), 8U, 40U));
  const Value wait = keys.optional("wait",
                                   "How long after a turn's first input the server sends it "
                                   "without the late ones. By default it waits for `all`.");
  if (int all = 0; wait.is_word()) wait.choice(all, {"all"});
  if (wait.describing() || !wait.is_word()) wait.duration(rules.wait);
  if (rules.wait == never && players > 1)
    wait.remedy("all=waiting for every player|waiting at most {} for a late player")
        .worth_trying({"50ms"});

  const std::uint64_t turn = std::uint64_t{rules.input} * players;
  if (keys.whole() && turn > max_message_size)
    keys.whole().member("input").fail(
        fmt::format("makes turns of {} bytes for {} players, more than the limit of {}", turn,
                    players, max_message_size));
  const auto size = static_cast<std::uint32_t>(turn);
  BothWays<Flow> flows{
      flow_of_game("input", up, rules.rate, rules.input, rules.input, Reliability::reliable),
      flow_of_game("turn", down, rules.rate, size, size, Reliability::reliable)};
  for (Flow& flow : flows) flow.arrival = Flow::Arrival::periodic;
  keys.optional("split", "Sends each turn in pieces of this many bytes.")
      .integer(flows[down].split, 1, max_message_size);
  return flows;
}

BothWays<Flow> declare_rules(Keys& keys, RollbackRules& rules, std::uint32_t /*players*/) {
  declare_rate_and_input(keys, rules, "Frames a second.");
  const Value delay =
      keys.usual("input_delay", "The frames after which a peer's own input takes effect.");
  refuse_a_time(delay, "frames");
  delay.integer(rules.input_delay, 0, 60);
  suggest_input_delays(delay, rules.input_delay, 0, 12);
  keys.usual("max_rollback",
             "A peer that is so many frames beyond the other's newest input stalls.")
      .integer(rules.max_rollback, 1, 60);
  const std::uint32_t most_unacknowledged = 2 * (rules.max_rollback + rules.input_delay + 1);
  const std::uint32_t least = RollbackRules::input_header + rules.input;
  const std::uint32_t most = RollbackRules::input_header + rules.input * most_unacknowledged;
  if (keys.whole() && most > largest_input)
    keys.whole().member("input").fail(fmt::format(
        "with {} of them unacknowledged, makes a message of {} bytes, more than the limit of {}",
        most_unacknowledged, most, largest_input));
  return {flow_of_game("input", up, rules.rate, least, most, Reliability::unreliable),
          flow_of_game("peer_input", down, rules.rate, least, most, Reliability::unreliable)};
}

BothWays<Flow> declare_rules(Keys& keys, SnapshotRules& rules, std::uint32_t /*players*/) {
  declare_rate_and_input(keys, rules, "Snapshots a second, and inputs too.");
  keys.usual("full", "The bytes of a snapshot that builds on none.")
      .integer(rules.full, 1, max_message_size);
  const Value change = keys.usual(
      "change", "The bytes for each tick since the newest snapshot that is acknowledged.");
  change.integer(rules.change, 1, max_message_size);
  change.require(rules.change <= rules.full, R"(is more than "full")");
  const Value buffer =
      keys.usual("buffer", "How far behind its quickest snapshots a client plays.");
  buffer.duration(rules.buffer, 0ns, 10s);
  const auto longer_by = [&](Duration base, double periods) {
    return spell(round_up(base + periods_of(periods, rules.rate), 1ms));
  };
  for (const double periods : {1, 2, 4})
    buffer.remedy("a buffer of {}").worth_trying({longer_by(rules.buffer, periods).c_str()});
  for (int halves = 2; halves <= 24; ++halves)
    buffer.remedy("a buffer of {}").worth_combining({longer_by(0ns, halves / 2.0).c_str()});

  BothWays<Flow> flows{
      flow_of_game("input", up, rules.rate, rules.input, rules.input, Reliability::unreliable),
      flow_of_game("snapshot", down, rules.rate, std::min(rules.change, rules.full), rules.full,
                   Reliability::unreliable)};
  flows[down].split = max_message_size;
  keys.optional("split",
                "Sends each snapshot in pieces of this many bytes. By default, the largest that "
                "the transport takes.")
      .integer(flows[down].split, 1, max_message_size);
  return flows;
}

template <class Rules>
void declare_kind(const Value& value, const char* name, const char* summary, Scenario& scenario) {
  Rules rules;
  GameRules game{rules, scenario.flows.size()};
  BothWays<Flow> flows;
  std::uint32_t channel = 1;
  value.object(
      [&](Keys& keys) {
        const NotingValues noting(value, &game.values);
        int only = 0;
        keys.required("type", summary).choice(only, {name});
        flows = declare_rules(keys, rules, value ? scenario.clients() : 1);
        keys.usual("channel", "That of its two flows, on a transport that has `channels`.")
            .integer(channel, 1, 65536);
      },
      name);
  if (!value) return;
  check_channel(value.member("channel"), scenario, channel);
  for (Flow& flow : flows) {
    if (std::ranges::count(scenario.flows, flow.name,
                           [](const Flow& each) { return lowercase(each.name); }) > 0)
      value.fail(fmt::format(R"(has a flow called "{}"; give the one in "traffic" another name)",
                             flow.name));
    flow.channel = channel;
    scenario.flows.push_back(flow);
  }
  game.kind = rules;
  scenario.game = std::move(game);
}

}  // namespace

Duration GameRules::lag() const {
  if (const auto* rules = std::get_if<LockstepRules>(&kind))
    return periods_of(rules->input_delay, rules->rate);
  if (const auto* rules = std::get_if<RollbackRules>(&kind))
    return periods_of(rules->input_delay, rules->rate);
  return std::get<SnapshotRules>(kind).buffer;
}

const char* GameRules::main_figure() const {
  constexpr std::array figures{"game.stalls.per_minute", "game.rollbacks.frames_per_minute",
                               "game.starved.share"};
  return figures.at(kind.index());
}

reports::GameTally GameRules::blank_tally() const {
  reports::GameTally tally;
  if (std::holds_alternative<LockstepRules>(kind)) tally.lockstep.emplace();
  if (const auto* rules = std::get_if<RollbackRules>(&kind))
    tally.rollback = {.input_delay = static_cast<std::int32_t>(rules->input_delay),
                      .by_depth = std::vector<std::uint64_t>(rules->max_rollback + 1)};
  if (std::holds_alternative<SnapshotRules>(kind)) tally.snapshots.emplace();
  return tally;
}

void declare_game(const Value& value, Scenario& scenario) {
  std::size_t chosen = 0;
  if (value) {
    if (!value.is_object()) value.fail(R"(is not an object, such as {"type": "lockstep"})");
    const Value type = value.member("type");
    if (!type) type.fail(R"(is missing; choose from "lockstep", "rollback" and "snapshots")");
    type.choice(chosen, {"lockstep", "rollback", "snapshots"});
  }
  const auto is = [&](std::size_t kind) { return value.describing() || chosen == kind; };
  if (is(0))
    declare_kind<LockstepRules>(
        value, "lockstep", "All clients are one match, whose turns the server relays.", scenario);
  if (is(1))
    declare_kind<RollbackRules>(value, "rollback",
                                "Each client plays the server's end as its peer, by GGPO's rules.",
                                scenario);
  if (is(2))
    declare_kind<SnapshotRules>(
        value, "snapshots",
        "The server sends what has changed since the last snapshot acknowledged.", scenario);
}

}  // namespace squall::sim
