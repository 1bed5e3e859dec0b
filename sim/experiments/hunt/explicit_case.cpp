#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/hunt/case_parts.hpp"
#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {
namespace {

Json list_messages(Json flow, const Flow& read, const Scenario& scenario) {
  for (const char* key : {"rate", "arrival", "size", "burst"}) flow.erase(key);
  Json& messages = flow["messages"] = Json::array();
  for (std::uint32_t client = 0; client < scenario.clients(); ++client) {
    for (Source source(read, scenario.seed, client); source.next().at < scenario.duration;
         source.advance()) {
      messages.push_back({{"at", spell(source.next().at)}, {"size", source.next().size}});
      if (scenario.clients() > 1) messages.back()["client"] = client;
    }
  }
  return flow;
}

void script_fate(const Happening& sent, Duration delay, Json& script) {
  const auto add = [&](const char* action) -> Json& {
    return script.emplace_back(Json{{"direction", sent.direction == up ? "up" : "down"},
                                    {"datagram", sent.fate.number},
                                    {"do", action}});
  };
  // The event that killed the address stays, and a scripted drop would be the link's fault.
  if (sent.fate.drop == Drop::address) return;
  if (sent.fate.drop != Drop::no) {
    const std::uint64_t run = script.empty() || script.back()["do"] != "drop"
                                  ? 0
                                  : script.back().value("count", std::uint64_t{1});
    if (run > 0 && script.back()["datagram"] == sent.fate.number - run) {
      script.back()["count"] = run + 1;
    } else {
      add("drop");
    }
    return;
  }
  const auto [first, second] = sent.fate.copies;
  const Time on_time = sent.time + delay;
  if (first.arrives > on_time) add("delay")["by"] = spell(first.arrives - on_time);
  if (first.flipped_bit != Copy::intact) add("corrupt")["bit"] = first.flipped_bit;
  if (sent.fate.copy_count < 2) return;
  Json& copy = add("duplicate");
  if (second.arrives > on_time) copy["by"] = spell(second.arrives - on_time);
  if (second.flipped_bit != Copy::intact) copy["bit"] = second.flipped_bit;
}

}  // namespace

Json make_explicit(const HuntTarget& target, const Json& document) {
  const Scenario scenario = target.read(document);
  const Duration delay = scenario.groups[0].link[up].usual.delay.min;
  std::vector<BothWays<Json>> scripts(scenario.clients(), {Json::array(), Json::array()});
  const Observer record = [&](const Happening& happening) {
    if (happening.kind == Happening::Kind::sent && happening.time < scenario.drain_ends())
      script_fate(happening, delay, scripts[happening.client][happening.direction]);
  };
  run_once(scenario, scenario.protocols[0], scenario.seed,
           {.observer = record, .only_once = true, .stops_at_violation = true});

  Json exact = document;
  // The user's own code may draw on the seed, and the order of clients does.
  if (!scenario.protocols[0].foreign && scenario.clients() == 1 && !scenario.game)
    exact.erase("seed");
  exact["link"] = {{"delay", spell(delay)}};
  if (scenario.has_programs()) {
    exact.erase("clients");
    for (std::size_t client = 0; scripts.size() > 1 && client < scripts.size(); ++client)
      exact["clients"].push_back({{"name", group_of_client(client)}, {"count", 1}});
  }
  for (std::size_t client = 0; client < scripts.size(); ++client) {
    auto& [script, down_script] = scripts[client];
    script.insert(script.end(), down_script.begin(), down_script.end());
    (scripts.size() == 1 ? exact : exact["clients"][client])["link"]["script"] = script;
  }
  if (scenario.has_programs()) return exact;
  for (std::size_t i = 0; i < document["traffic"].size(); ++i)
    exact["traffic"][i] = list_messages(document["traffic"][i], scenario.flows[i], scenario);
  erase_if(exact["traffic"].get_ref<Json::array_t&>(),
           [](const Json& flow) { return flow["messages"].empty(); });
  // A failure may need no message, but a scenario does.
  if (exact["traffic"].empty() && !scenario.game)
    exact["traffic"].push_back({{"name", scenario.flows[0].name},
                                {"messages", Json::array({{{"at", "0ms"}, {"size", 8}}})}});
  return exact;
}

}  // namespace squall::sim
