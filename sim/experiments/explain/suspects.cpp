#include "squall/sim/experiments/explain/suspects.hpp"

#include <nlohmann/json.hpp>

namespace squall::sim {
namespace {

constexpr Duration short_tick = 1ms;
constexpr std::size_t largest_packet = 65535;

template <class Part>
struct Burden {
  const char* key;
  const char* name;
  const char* taken_away;
  bool (*is_in)(const Part&);
  void (*remove)(Part&);
};

void for_each_patch(Path& path, auto change) {
  for (Phase& phase : path.timeline) change(phase.patch);
  if (path.spells) change(path.spells->patch);
}

/// Puts a condition back to what a clean link has, at all times.
template <auto condition, auto patched>
void clean(Path& path) {
  path.usual.*condition = Conditions().*condition;
  for_each_patch(path, [](Patch& patch) { (patch.*patched).reset(); });
}

void remove_jitter(Path& path) {
  path.usual.delay = Delay::fixed(path.usual.delay.min);
  for_each_patch(path, [](Patch& patch) {
    if (patch.delay) patch.delay = Delay::fixed(patch.delay->min);
  });
}

void remove_bottleneck(Path& path) {
  clean<&Conditions::capacity, &Patch::capacity>(path);
  path.competing.clear();
}

void remove_mtu(Path& path) {
  clean<&Conditions::mtu, &Patch::mtu>(path);
  path.usual.mtu = largest_packet;
}

bool is_lossy(const Path& path) {
  const Loss& loss = path.usual.loss;
  return loss.to_bad > 0 || loss.when_good > 0 || loss.blackouts.share > 0;
}

bool has_jitter(const Path& path) { return path.usual.delay.has_jitter(); }

constexpr std::array<Burden<Path>, 14> link_burdens{{
    {"link.loss", "lost packets", "no loss", is_lossy, clean<&Conditions::loss, &Patch::loss>},
    {"link.delay", "packets that come late", "no jitter: always the least delay", has_jitter,
     remove_jitter},
    {"link.competing", "other traffic on the line", "no competing flows",
     [](const Path& path) { return !path.competing.empty(); },
     [](Path& path) { path.competing.clear(); }},
    {"link.rate", "a full link", "no bottleneck",
     [](const Path& path) { return path.usual.capacity.bits_per_second > 0; }, remove_bottleneck},
    {"link.trace", "a full link", "no bottleneck",
     [](const Path& path) { return path.usual.capacity.trace != nullptr; }, remove_bottleneck},
    {"link.policer", "the provider's rate limit", "no policer",
     [](const Path& path) { return path.policer.has_value(); },
     [](Path& path) { path.policer.reset(); }},
    {"link.outages", "outages", "no outages",
     [](const Path& path) { return !path.outages.empty(); },
     [](Path& path) { path.outages.clear(); }},
    {"link.spells", "bad spells of the network", "no bad spells",
     [](const Path& path) { return path.spells.has_value(); },
     [](Path& path) { path.spells.reset(); }},
    {"link.timeline", "changes in the network", "the usual conditions throughout",
     [](const Path& path) { return !path.timeline.empty(); },
     [](Path& path) { path.timeline.clear(); }},
    {"link.script", "the scripted faults", "no scripted faults",
     [](const Path& path) { return !path.script.empty(); },
     [](Path& path) { path.script.clear(); }},
    {"link.reorder", "packets out of order", "no reordering",
     [](const Path& path) { return path.usual.reorder.share > 0; },
     clean<&Conditions::reorder, &Patch::reorder>},
    {"link.duplicate", "duplicated packets", "no duplicates",
     [](const Path& path) { return path.usual.duplicate > 0; },
     clean<&Conditions::duplicate, &Patch::duplicate>},
    {"link.corrupt", "damaged packets", "no damage",
     [](const Path& path) { return path.usual.corrupt > 0; },
     clean<&Conditions::corrupt, &Patch::corrupt>},
    {"link.mtu", "packets too large for the path", "no limit to a packet's size",
     [](const Path& path) { return path.usual.mtu != Conditions().mtu; }, remove_mtu},
}};

constexpr std::array<Burden<Computer>, 4> computer_burdens{{
    {"stalls", "stalls", "no stalls", [](const Computer& each) { return !each.stalls.empty(); },
     [](Computer& each) { each.stalls.clear(); }},
    {"lateness", "late frames", "no late ticks",
     [](const Computer& each) { return each.lateness.has_value(); },
     [](Computer& each) { each.lateness.reset(); }},
    {"reads", "leaving packets unread", "each datagram read as it arrives",
     [](const Computer& each) { return each.reads != Computer::reads_on_arrival; },
     [](Computer& each) { each.reads = Computer::reads_on_arrival; }},
    {"socket_buffer", "a full socket", "no limit to the socket's buffer",
     [](const Computer& each) { return each.socket_buffer != unlimited_queue; },
     [](Computer& each) { each.socket_buffer = unlimited_queue; }},
}};

std::vector<Path*> paths_in(Scenario& scenario) {
  std::vector<Path*> paths;
  for (Group& group : scenario.groups) {
    for (Path& path : group.link) paths.push_back(&path);
  }
  return paths;
}

std::vector<Computer*> clients_in(Scenario& scenario) {
  std::vector<Computer*> computers;
  computers.reserve(scenario.groups.size());
  for (Group& group : scenario.groups) computers.push_back(&group.computer);
  return computers;
}

std::vector<Computer*> server_in(Scenario& scenario) { return {&scenario.server.computer}; }

std::vector<Computer*> computers_in_all(Scenario& scenario) {
  std::vector<Computer*> computers = clients_in(scenario);
  computers.push_back(&scenario.server.computer);
  return computers;
}

template <class Part>
void add_suspect(std::vector<Suspect>& suspects, Scenario scenario, const std::string& prefix,
                 const Burden<Part>& burden, std::vector<Part*> (*parts_in)(Scenario&)) {
  const std::vector<Part*> parts = parts_in(scenario);
  if (std::ranges::none_of(parts, [&](const Part* part) { return burden.is_in(*part); })) return;
  for (Part* part : parts) burden.remove(*part);
  const std::string place = prefix.empty() ? "" : " on the " + prefix.substr(0, prefix.size() - 1);
  suspects.push_back(
      {prefix + burden.key, burden.name + place, burden.taken_away, std::move(scenario)});
}

}  // namespace

std::vector<Suspect> suspects_in(const Scenario& scenario) {
  std::vector<Suspect> suspects;
  const auto add = [&](std::string key, std::string name, const char* taken_away) -> Suspect& {
    return suspects.emplace_back(Suspect{std::move(key), std::move(name), taken_away, scenario});
  };
  // These come first, as of causes that tie, the one that names the players says most.
  for (std::size_t i = 0; (scenario.game || scenario.has_programs()) &&
                          scenario.groups.size() > 1 && i < scenario.groups.size();
       ++i) {
    add("clients." + scenario.groups[i].name, "the network of the group " + scenario.groups[i].name,
        "a perfect link and computer for that group")
        .without.groups[i] = on_perfect_link(scenario).groups[i];
  }
  for (const auto& burden : link_burdens) add_suspect(suspects, scenario, "", burden, paths_in);
  for (const auto& burden : computer_burdens) {
    const auto has_it = [&](const Group& group) { return burden.is_in(group.computer); };
    // Either end's alone may be enough to do all the harm.
    if (burden.is_in(scenario.server.computer) && std::ranges::any_of(scenario.groups, has_it))
      add_suspect(suspects, scenario, "", burden, computers_in_all);
    add_suspect(suspects, scenario, "server.", burden, server_in);
    add_suspect(suspects, scenario, "client.", burden, clients_in);
  }
  if (scenario.server.egress)
    add("server.egress", "the server's full link", "no bottleneck at the server")
        .without.server.egress.reset();
  if (!scenario.events.empty())
    add("events", "the scenario's events", "no events").without.events.clear();
  if (auto quick = with_short_ticks(scenario))
    add("tick", "waiting for the next frame", "a tick of 1ms at both ends").without =
        std::move(*quick);
  for (std::size_t i = 0; scenario.flows.size() > 1 && i < scenario.flows.size(); ++i) {
    if (scenario.flows[i].is_games) continue;
    const Flow& flow = scenario.flows[i];
    // One that is alone in its direction can hinder only by its ACKs, or its replies.
    const bool has_company =
        std::ranges::count(scenario.flows, flow.direction, &Flow::direction) > 1;
    Suspect& suspect =
        add("traffic." + flow.name,
            has_company ? "waiting behind " + flow.name : "the answers to " + flow.name,
            "that flow is not sent");
    // It keeps its place, so that the others keep their numbers.
    suspect.without.flows[i].listed = {Creation()};
    suspect.flow = i;
  }
  return suspects;
}

Scenario on_perfect_link(Scenario scenario) {
  for (Path* path : paths_in(scenario)) {
    Duration least = never;
    for (const Conditions& state : path->states()) least = std::min(least, state.delay.min);
    *path = {{.mtu = largest_packet, .delay = Delay::fixed(least)}};
  }
  for (Computer* computer : computers_in_all(scenario))
    *computer = {computer->tick, computer->ticks_are_frames};
  scenario.server.egress.reset();
  scenario.events.clear();
  return scenario;
}

std::optional<Scenario> with_short_ticks(Scenario scenario) {
  if (scenario.has_programs() || std::ranges::max(scenario.ticks().longest) <= short_tick)
    return std::nullopt;
  for (Computer* computer : computers_in_all(scenario))
    computer->tick = std::min(computer->tick, short_tick);
  return scenario;
}

Scenario with_bare_datagrams(Scenario scenario) {
  Json bare =
      Json::parse(R"({"transports": [{"type": "udp"}], "traffic": [{"rate": 1, "size": 1}]})");
  Reading reading;
  scenario.protocols = read_scenario(bare, reading).protocols;
  scenario.events.clear();
  std::size_t room = largest_packet;
  for (const Path* path : paths_in(scenario)) {
    for (const Conditions& state : path->states()) room = std::min(room, state.mtu);
  }
  const auto piece = static_cast<std::uint32_t>(room - scenario.protocols[0].envelope.headers);
  for (Flow& flow : scenario.flows) {
    flow.reply = std::min(flow.reply, piece);
    if (flow.largest_packed() <= piece) continue;
    flow.history = 0;
    flow.split = piece;
  }
  return scenario;
}

}  // namespace squall::sim
