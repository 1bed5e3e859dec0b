#include "squall/sim/experiments/explain/game_changes.hpp"

#include <fmt/format.h>

#include <set>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

constexpr std::uint32_t piece_size = 1000;

/// Only what is sent again and again is ever out of date. Inputs must all arrive, so they are
/// repeated instead.
void stop_resending(const Flow& flow, const std::string& path, Change unreliable,
                    std::vector<Change>& changes) {
  constexpr double least_rate = 10;
  constexpr std::uint32_t small = 100;
  if (flow.rate < least_rate || flow.is_poisson() || !flow.listed.empty() || flow.reply > 0 ||
      flow.is_packed() || flow.burst > 1 || flow.max_size > piece_size)
    return;
  if (flow.reliability != Reliability::unreliable)
    unreliable.insert(unreliable.begin(), path + "reliability=unreliable");
  if (flow.direction == down) changes.push_back(unreliable);
  if (flow.max_size > small) return;
  for (const char* history : {"2", "4", "until_acked"})
    changes.emplace_back(unreliable).push_back(path + "history=" + history);
}

/// To two figures.
std::string spell_rate(double bits) {
  const auto kbit = static_cast<std::uint64_t>(std::max(bits / 1000, 10.0));
  std::uint64_t unit = 1;
  while (kbit / unit >= 100) unit *= 10;
  const std::uint64_t round = kbit / unit * unit;
  return round % 1000 == 0 ? fmt::format("{}Mbit/s", round / 1000) : fmt::format("{}kbit/s", round);
}

/// Parts of the narrowest link, and a little more than the flow needs.
std::set<std::string> paces_for(const Scenario& scenario, const Flow& flow) {
  std::optional<double> narrowest;
  const auto narrow_to = [&](double bits) { narrowest = std::min(narrowest.value_or(bits), bits); };
  for (const Group& group : scenario.groups) {
    const Path& path = group.link[flow.direction];
    if (path.usual.capacity.limited()) narrow_to(path.usual.capacity.mean_bits_per_second());
    if (path.policer) narrow_to(static_cast<double>(path.policer->bits_per_second));
  }
  if (scenario.server.egress && flow.direction == down)
    narrow_to(reports::ratio(scenario.server.egress->bits_per_second, scenario.clients()));
  const Duration allowed = flow.deadline ? Duration(flow.deadline->ns) : scenario.duration / 4;
  const double needed = 8.0 * flow.max_size *
                        std::max(flow.listed.empty() ? flow.rate : 0,
                                 1 / std::chrono::duration<double>(allowed).count());
  std::set<std::string> paces{spell_rate(1.5 * needed)};
  for (const double part : {0.3, 0.8})
    paces.insert(spell_rate(narrowest ? part * *narrowest : 15 * part * needed));
  return paces;
}

void relieve_of_bulk(const Scenario& scenario, const Flow& flow, const std::string& path,
                     const std::string& transport, std::vector<Change>& changes) {
  constexpr std::uint32_t large = 10'000;
  if (flow.max_size < large || flow.history > 0) return;
  for (const std::string& pace : paces_for(scenario, flow)) {
    Change& change = changes.emplace_back(Change{fmt::format("{}pace={}", path, pace)});
    if (flow.split == 0) change.push_back(fmt::format("{}split={}", path, piece_size));
  }
  const auto shares_channel = [&](const Flow& other) {
    return &other != &flow && other.direction == flow.direction && other.channel == flow.channel;
  };
  const Protocol& protocol = scenario.protocols[0];
  if (std::ranges::none_of(scenario.flows, shares_channel) ||
      !has_option(protocol.type, "channels"))
    return;
  const std::uint32_t own = std::ranges::max(scenario.flows, {}, &Flow::channel).channel + 1;
  Change& change = changes.emplace_back(Change{fmt::format("{}channel={}", path, own)});
  if (protocol.channels < own) change.push_back(fmt::format("{}channels={}", transport, own));
}

void quicken_loops(const Scenario& scenario, std::vector<Change>& changes) {
  Change reading_all;
  Change reading_at_once;
  Change faster;
  const auto consider = [&](const Computer& computer, const std::string& path) {
    if (computer.reads != Computer::reads_on_arrival)
      reading_at_once.push_back(path + "reads=on_arrival");
    if (computer.reads != Computer::reads_on_arrival && computer.reads != Computer::reads_all)
      reading_all.push_back(path + "reads=each_tick");
    if (computer.tick > 5ms)
      faster.push_back(path + "tick=" + spell(computer.tick / 2 / 100us * 100us));
  };
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    const Group& group = scenario.groups[i];
    consider(group.computer, scenario.groups.size() > 1 || group.name != Group().name
                                 ? "clients." + step_to(group.name, i) + ".client."
                                 : "client.");
  }
  consider(scenario.server.computer, "server.");
  changes.insert(changes.end(), {reading_all, reading_at_once});
  // A flow that is made on ticks would be another flow.
  if (std::ranges::count(scenario.flows, Flow::Arrival::tick, &Flow::arrival) == 0)
    changes.push_back(faster);
}

}  // namespace

std::vector<Change> changes_to_the_game(const Scenario& scenario, const std::string& transport) {
  std::vector<Change> changes;
  if (scenario.has_programs()) return changes;
  // Either this or the flow's own change would do nothing alone.
  const Protocol& protocol = scenario.protocols[0];
  const bool must_be_asked = has_option(protocol.type, "unreliable") &&
                             protocol.promises()[up].of(Reliability::unreliable).arrives;
  const Change carry_unreliably = must_be_asked ? Change{transport + "unreliable=udp"} : Change();
  for (std::size_t i = 0; i < scenario.flows.size(); ++i) {
    if (scenario.flows[i].is_games) continue;
    const std::string path = path_of_flow(scenario, i) + ".";
    stop_resending(scenario.flows[i], path, carry_unreliably, changes);
    relieve_of_bulk(scenario, scenario.flows[i], path, transport, changes);
  }
  quicken_loops(scenario, changes);
  return changes;
}

const char* words_for_game_key(std::string_view key) {
  static const std::map<std::string_view, const char*> words{
      {"reliability", "sending {flow} unreliably"},
      {"history",
       "until_acked=repeating {flow} until it is acknowledged|putting the last {} messages of "
       "{flow} in with each new one"},
      {"pace", "pacing {flow} at {}"},
      {"split", "sending {flow} in pieces"},
      {"channel", "giving {flow} a channel of its own"},
      {"reads", "each_tick=reading all that has come on each frame|reading packets as they arrive"},
      {"tick", "running the network loop twice as often"},
      {"socket_buffer", "a larger socket buffer"}};
  const auto found = words.find(key);
  return found == words.end() ? "" : found->second;
}

}  // namespace squall::sim
