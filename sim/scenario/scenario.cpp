#include "squall/sim/scenario/scenario.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/event_keys.hpp"
#include "squall/sim/scenario/flow_timing.hpp"
#include "squall/sim/scenario/idle_link_keys.hpp"
#include "squall/sim/scenario/link_keys.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/scenario/program_keys.hpp"
#include "squall/sim/transports/transport_keys.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t max_listed = 64;

/// Declares a list of named things. Paths find them by name in any case, so names must differ.
template <class Item>
void declare_named(const Value& value, std::vector<Item>& items, auto declare,
                   std::size_t least = 1) {
  std::set<std::string> names;
  value.list(least, max_listed, [&](const Value& each) {
    Item& item = items.emplace_back();
    declare(each, item);
    if (each && item.name.empty()) each.member("name").fail("is empty");
    if (each && !names.insert(lowercase(item.name)).second) {
      each.member("name").fail(fmt::format(
          "{} is taken by an earlier item; give this one a name of its own", quote(item.name)));
    }
  });
}

void declare_deadlines(const Value& value, std::vector<reports::Deadline>& deadlines) {
  if (value) deadlines.clear();
  value.list(1, 16, [&](const Value& item) {
    Duration deadline{};
    item.duration(deadline, 1us);
    item.require(std::ranges::count(deadlines, deadline.count(), &reports::Deadline::ns) == 0,
                 "is given twice");
    if (item) deadlines.push_back({item.json(), deadline.count()});
  });
  std::ranges::sort(deadlines, {}, &reports::Deadline::ns);
}

void declare_client(const Value& value, Computer& computer) {
  value.object([&](Keys& keys) { declare_computer(keys, computer); }, "client");
}

void declare_groups(const Value& clients, const Group& everyone, const Json& shared_link,
                    Scenario& scenario) {
  declare_named(clients, scenario.groups, [&](const Value& item, Group& group) {
    group = {fmt::format("group{}", scenario.groups.size()), 1, everyone.link, everyone.computer};
    item.object(
        [&](Keys& own) {
          own.optional("name", "Names it in results. By default `group1`, `group2` and so on.")
              .name(group.name);
          own.required("count", "How many clients.").integer(group.count, 1, max_clients);
          declare_link(own.optional("link",
                                    "Laid over the scenario's `link`. A `profile` replaces only "
                                    "that link's profile."),
                       group.link, &shared_link);
          declare_client(own.optional("client", "Laid over the scenario's `client`."),
                         group.computer);
        },
        "group");
    refuse_idle_link_keys(item.member("link"), {&group, 1});
  });
  clients.require(
      scenario.clients() <= max_clients,
      fmt::format("{} clients are more than the limit of {}", scenario.clients(), max_clients));
}

void declare_clients(Keys& keys, Scenario& scenario) {
  Group everyone{.computer = Computer::with_tick(scenario.tick)};
  const Value link = keys.optional("link",
                                   "The network between each client and the server. Each key holds "
                                   "for each direction separately.");
  // Reading shortens its absolute paths, and a group may have to read it again.
  const Json as_written = link ? link.json() : Json::object();
  declare_link(link, everyone.link);
  declare_client(keys.optional("client", "Each client's computer."), everyone.computer);
  const Value clients = keys.usual(
      "clients",
      "Clients of the one server, each with its own link and traffic: a count, or groups.");
  if (clients.describing() || !clients.is_list()) clients.integer(everyone.count, 1, max_clients);
  if (clients.is_list()) {
    declare_groups(clients, everyone, as_written, scenario);
  } else {
    scenario.groups = {everyone};
  }
  refuse_idle_link_keys(link, scenario.groups);
}

void declare_server(Keys& keys, Server& server) {
  keys.optional("egress", "A bottleneck shared by all that the server sends.")
      .object(
          [&](Keys& own) {
            EgressOptions& egress = server.egress.emplace();
            own.required("rate", "Counting IP and UDP headers.").bit_rate(egress.bits_per_second);
            declare_queue(own, egress.queue);
          },
          "egress");
  declare_computer(keys, server.computer);
  keys.usual(
          "instances",
          "Independent services, each with its own clock, that share the clients and the egress.")
      .integer(server.instances, 1, 64);
}

void declare_study_keys(Keys& keys) {
  constexpr const char* list_of_values = R"({"type": "array", "minItems": 1})";
  keys.optional("sweep", "Dotted paths, each with a list of values. Every combination is run.")
      .dictionary(list_of_values);
  keys.optional("expect", "Bounds on results. If one fails, the exit status is 1.")
      .list(0, 1024, [](const Value& item) {
        item.object(
            [](Keys& own) {
              std::string metric;
              own.optional(
                     "where",
                     "The `transport` and the swept values that it applies to. By default all.")
                  .dictionary("{}");
              own.required("metric",
                           "A dotted path into a result's cell, such as `within.100ms.share`.")
                  .name(metric);
              own.optional("min",
                           "A number, a percentage for a share, or a duration for a latency.")
                  .custom(R"({"type": ["number", "string"]})");
              own.optional("max", "Likewise.").custom(R"({"type": ["number", "string"]})");
            },
            "expectation");
      });
  keys.optional("tune",
                "For `squall tune`: a transport's options, or paths into `game`, each with the "
                "values to try.")
      .dictionary(list_of_values);
}

void declare_timing(Keys& keys, Scenario& scenario) {
  keys.usual("duration", "How long messages are created.").duration(scenario.duration, 1ms);
  keys.usual("drain", "Further time, on the same link, for them to arrive.")
      .duration(scenario.drain);
  keys.usual("seed", "Run k, from 0, uses seed + k.")
      .integer(scenario.seed, 0, max_seed - max_runs);
  keys.optional("runs",
                "Runs of each transport at each sweep point. By default 10, or more to meet what "
                "is rare.")
      .integer(scenario.runs, 1, max_runs);
  declare_deadlines(
      keys.optional("deadlines",
                    "The latencies reported under `within`. By default 50ms and 100ms."),
      scenario.deadlines);
  keys.usual("tick", "How often a host services its transport's timers.")
      .duration(scenario.tick, 100us, 10s);
  keys.optional("head_start",
                "How long before time 0 hosts start. By default at random within a second, and "
                "three seconds earlier with a `game`.")
      .object(
          [&](Keys& own) {
            const auto read = [](const Value& value, Duration& lead) {
              value.duration(lead, 1ns, 1s);
            };
            own.optional("client", "For every client.").into(scenario.head_start[0], read);
            own.optional("server", "For the server.").into(scenario.head_start[1], read);
          },
          "head_start");
}

void check_listed(const Value& messages, const Scenario& scenario, const Flow& flow) {
  for (const Creation& each : flow.listed) {
    messages.require(each.at < scenario.duration,
                     R"(one is not created before "duration" is over)");
    if (each.client != Creation::each_client && each.client >= scenario.clients())
      messages.fail(fmt::format("one is for client {}, but the last is {}", each.client,
                                scenario.clients() - 1));
  }
}

void default_to_tick_rate(const Value& item, const Scenario& scenario, Flow& flow) {
  if (!item || flow.arrival != Flow::Arrival::tick || item.member("rate")) return;
  const Duration tick = scenario.ticks().longest[flow.direction];
  const auto differs = [&](const Group& group) { return group.computer.tick != tick; };
  if (flow.direction == up && std::ranges::any_of(scenario.groups, differs))
    item.member("rate").fail("is missing, and the groups have different ticks");
  flow.rate = flow.burst * 1e9 / static_cast<double>(tick.count());
}

void declare_scenario(Keys& keys, Scenario& scenario) {
  int format = scenario_format;
  std::string schema;
  keys.usual("format", "The version of this file's format.").integer(format, 1, scenario_format);
  keys.optional("$schema", "For editors; see `squall schema`.").text(schema);
  keys.optional("name", "The title of the results.").text(scenario.name);
  declare_timing(keys, scenario);
  const Value transports = keys.required("transports", "The protocols to compare.");
  scenario.server.computer = Computer::with_tick(scenario.tick);
  declare_clients(keys, scenario);
  keys.optional("server", "Its computer, and what the clients share.")
      .object([&](Keys& own) { declare_server(own, scenario.server); }, "server");
  declare_named(transports, scenario.protocols, [&](const Value& item, Protocol& protocol) {
    declare_transport(item, scenario.ticks(), protocol);
  });
  if (keys.whole() && scenario.has_programs())
    refuse_keys_idle_with_programs(keys.whole(), scenario);
  const Value traffic = keys.optional(
      "traffic", "The flows of messages. It is needed unless there is a `game`, or a `program`.");
  const Value game =
      keys.optional("game", "A game that answers what arrives. It adds two flows of its own.");
  declare_named(
      traffic, scenario.flows,
      [&](const Value& item, Flow& flow) {
        flow.name = default_flow_name(scenario.flows.size() - 1);
        declare_flow(item, scenario, flow);
        check_channel(item.member("channel"), scenario, flow.channel);
        check_listed(item.member("messages"), scenario, flow);
        default_to_tick_rate(item, scenario, flow);
        settle_flow_timing(item, scenario, flow);
      },
      game || game.describing() || scenario.has_programs() ? 0 : 1);
  if (game || game.describing()) declare_game(game, scenario);
  const Value events =
      keys.optional("events", "What the application does to its connections, and when.");
  keys.optional("rank_by",
                "The figure that the headline, `tune` and `explain` go by, such as "
                "`flows.state.freezes.per_minute`.")
      .name(scenario.rank_by);
  declare_study_keys(keys);
  keys.finish();
  if (keys.whole() && !traffic && !game && !scenario.has_programs())
    traffic.fail(R"(is missing: a scenario needs flows of messages, or a "game")");
  events.list(0, 4096, [&](const Value& item) {
    declare_event(item, scenario, scenario.events.emplace_back());
  });
}

/// Only for a key that has no meaning anywhere else.
std::string homes_of_key(const std::string& key) {
  const std::set<std::string> named{"link", "client", "server", "session"};
  const std::set<std::string> within_link{"direction", "phase", "conditions", "spells"};
  std::vector<std::string> homes;
  for (const auto& [name, object] : scenario_schema()["$defs"].items()) {
    if (!object["properties"].contains(key) || within_link.contains(name)) continue;
    if (!named.contains(name)) return "";
    homes.push_back(name);
  }
  return listed(homes, "or");
}

/// Turns each choice of one form into that form.
void simplify(Json& schema) {
  if (!schema.is_structured()) return;
  for (Json& item : schema) simplify(item);
  if (!schema.is_object() || !schema.contains("anyOf") || schema["anyOf"].size() > 1) return;
  const Json only = schema["anyOf"][0];
  schema.erase("anyOf");
  schema.update(only);
}

}  // namespace

ClientRange Scenario::clients_of(std::size_t group) const {
  ClientRange range;
  for (std::size_t i = 0; i <= group; ++i) range = {range.end, range.end + groups[i].count};
  return range;
}

std::uint32_t Scenario::clients() const { return clients_of(groups.size() - 1).end; }

Duration Scenario::lag_of(const Flow& flow, std::uint32_t client) const {
  if (!flow.stagger) return 0ns;
  const ClientRange own = clients_with(flow);
  return own.has(client) ? *flow.stagger * (client - own.begin) : 0ns;
}

Time Scenario::end_of(const Flow& flow, std::uint32_t client) const {
  return flow.length == never ? duration
                              : std::min(flow.at + lag_of(flow, client) + flow.length, duration);
}

Ticks Scenario::ticks() const {
  Ticks all{{0ns, server.computer.tick}, server.computer.tick};
  for (const Group& group : groups) {
    all.longest[up] = std::max(all.longest[up], group.computer.tick);
    all.shortest = std::min(all.shortest, group.computer.tick);
  }
  return all;
}

bool Scenario::has_flow_deadlines() const {
  return std::ranges::any_of(flows, [](const Flow& flow) { return flow.deadline.has_value(); });
}

bool Scenario::has_programs() const {
  return std::ranges::any_of(protocols,
                             [](const Protocol& each) { return each.programs.has_value(); });
}

reports::Tally Scenario::blank_tally() const {
  reports::Tally tally = reports::Tally::sized(deadlines.size(), flows.size(), groups.size());
  if (has_flow_deadlines()) tally.all.on_time.emplace();
  tally.flows.assign(flows.size(), tally.all);
  for (reports::Group& group : tally.groups) {
    group.traffic = tally.all;
    group.feel.emplace(flows.size());
    group.link = reports::Link{{.ip_bytes = 0}, {.ip_bytes = 0}};
    if (groups.size() > 1 && flows.size() > 1) group.flows = tally.flows;
    if (game) group.game = game->blank_tally();
    if (has_programs()) group.programs.emplace();
  }
  if (has_programs()) tally.programs.emplace();
  return tally;
}

Scenario read_scenario(Json& document, Reading& reading) {
  Scenario scenario;
  reading.homes_of = homes_of_key;
  Value::to_read(document, reading).object([&](Keys& keys) { declare_scenario(keys, scenario); });
  return scenario;
}

const Json& scenario_schema() {
  static const Json schema = [] {
    Json root{{"$schema", "https://json-schema.org/draft/2020-12/schema"},
              {"title", "Squall scenario"}};
    Json definitions = Json::object();
    Scenario scenario;
    Value::to_describe(root, definitions).object([&](Keys& keys) {
      declare_scenario(keys, scenario);
    });
    simplify(root);
    simplify(definitions);
    root["$defs"] = definitions;
    return root;
  }();
  return schema;
}

}  // namespace squall::sim
