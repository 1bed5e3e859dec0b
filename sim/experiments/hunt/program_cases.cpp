#include "squall/sim/experiments/hunt/program_cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/hunt/case_parts.hpp"

namespace squall::sim {
namespace {

/// Half begin while the clients join, where a moment decides which step is cut.
Json draw_program_outage(Draws& draws, Duration duration, Duration longest) {
  const Duration length =
      draws.between(1, std::max<Duration>(std::min(longest, duration / 2), 1ms) / 1ms) * 1ms;
  const Duration latest = std::max<Duration>(duration * 3 / 4 - length, 1ms);
  Duration at = draws.between(0, latest / 1ms) * 1ms;
  if (draws.one_in(2)) at = draws.one_in(5) ? 0ms : std::min(draws.time(10ms, 1500ms), latest);
  Json phase{{"at", spell(at)}, {"for", spell(length)}};
  const std::int64_t ways = draws.between(0, 3);
  (ways < 2 ? phase : phase[ways == 2 ? "up" : "down"])["loss"] = "100%";
  return phase;
}

Json draw_program_link(const CaseSeed& case_seed, const Scenario& scenario, bool harsh) {
  const Conditions& usual = scenario.groups[0].link[up].usual;
  Draws way = case_seed.draws("delay");
  const Duration delay =
      way.one_in(2) && usual.delay.min > 0ns ? usual.delay.min : way.time(5ms, 150ms);
  Json link{{"delay", spell(delay)}};
  if (Draws draws = case_seed.draws("jitter"); draws.one_in(4)) {
    link["delay"] = {{"min", spell(delay)}, {"max", spell(delay + draws.time(2ms, 100ms))}};
    link["keep_order"] = draws.one_in(2);
  }
  if (Draws draws = case_seed.draws("loss"); draws.one_in(2)) {
    link["loss"] = draws.percent(1, harsh ? 45 : 20);
    if (draws.one_in(3)) link["loss"] = {{"share", link["loss"]}, {"burst", draws.between(2, 4)}};
  }
  if (Draws draws = case_seed.draws("duplicate"); draws.one_in(3))
    link["duplicate"] = draws.percent(2, 50);
  if (Draws draws = case_seed.draws("reorder"); draws.one_in(2))
    link["reorder"] = {{"share", draws.percent(2, 40)},
                       {"by", spell(draws.time(10ms, harsh ? 3s : 500ms))}};
  if (Draws draws = case_seed.draws("corrupt"); (harsh || usual.corrupt > 0) && draws.one_in(3))
    link["corrupt"] = draws.percent(1, 20);
  if (Draws draws = case_seed.draws("path mtu"); harsh && draws.one_in(8))
    link.update({{"mtu", draws.between(576, 1500)}, {"oversize", "drop"}});
  if (Draws draws = case_seed.draws("outage"); draws.one_in(2))
    link["timeline"].push_back(draw_program_outage(draws, scenario.duration, harsh ? 30s : 4s));
  return link;
}

std::string tell_scripted(const Json& fault, const std::string& client) {
  const std::int64_t first = fault["datagram"];
  const std::int64_t count = fault.value("count", 1);
  const std::map<std::string, std::string> fates{{"drop", "lost"},
                                                 {"delay", "held back"},
                                                 {"duplicate", "duplicated"},
                                                 {"corrupt", "damaged"}};
  return fmt::format("{} {} {} {} {}{}",
                     count > 1 ? fmt::format("datagrams {} to {}", first, first + count - 1)
                               : fmt::format("datagram {}", first),
                     fault["direction"] == "up" ? "from" : "to", client, count > 1 ? "are" : "is",
                     fates.at(fault["do"]),
                     fault.contains("by") ? (fault["do"] == "delay" ? " by " : " after ") +
                                                fault["by"].get<std::string>()
                                          : "");
}

std::string tell_span(const Json& period) {
  return fmt::format("for {} from {}", period["for"].get<std::string>(),
                     period["at"].get<std::string>());
}

}  // namespace

Json draw_program_case(const CaseSeed& case_seed, const Json& source, const Scenario& scenario,
                       bool harsh) {
  // A line that is only late, as after a handshake has backed off, is no failure.
  constexpr Duration grace = 30s;
  const Json& transport = source["transports"][0];
  const bool requires_lines = !transport["client"].value("require", Json()).empty() ||
                              !transport["server"].value("require", Json()).empty();
  Json document{{"duration", spell(scenario.duration)},
                {"drain", spell(scenario.drain + (requires_lines ? grace : 0s))},
                {"seed", case_seed.draws("seed").between(1, 1'000'000'000)},
                {"runs", 1},
                {"clients", scenario.clients()},
                {"link", draw_program_link(case_seed, scenario, harsh)}};
  for (const char* key : {"head_start", "transports"}) {
    if (source.contains(key)) document[key] = source[key];
  }
  for (const char* key : {"client", "server"}) {
    if (Draws draws = case_seed.draws(key); draws.one_in(8))
      document[key]["stalls"] = {
          {"at", draws.instant(std::max<Duration>(scenario.duration / 2, 1ms))},
          {"for",
           spell(draws.time(20ms, std::min<Duration>(scenario.duration / 4, harsh ? 10s : 1s)))}};
  }
  // Few games follow a client to a new address, and only those whose scenario has one are held to
  // it.
  if (Draws draws = case_seed.draws("address");
      (harsh || !scenario.events.empty()) && draws.one_in(3))
    document["events"].push_back(
        {{"at", draws.instant(scenario.duration)}, {"do", "switch_address"}});
  return document;
}

std::vector<std::string> faults_in(const Json& shrunk) {
  std::vector<std::string> faults;
  const auto add_script = [&](const Json& owner, const std::string& client) {
    for (const Json& fault : owner.value(Json::json_pointer("/link/script"), Json::array()))
      faults.push_back(tell_scripted(fault, client));
  };
  add_script(shrunk, "the client");
  const Json clients = shrunk.value("clients", Json());
  for (std::size_t i = 0; clients.is_array() && i < clients.size(); ++i)
    add_script(clients[i], fmt::format("client {}", i));
  for (const auto& [key, value] : shrunk["link"].items()) {
    if (key == "timeline") {
      for (const Json& phase : value) {
        const char* way = phase.contains("up") ? " to the server" : " from the server";
        faults.push_back(fmt::format("an outage loses every datagram{} {}",
                                     phase.contains("loss") ? "" : way, tell_span(phase)));
      }
    } else if (key != "script" && (key != "delay" || value.is_object())) {
      faults.push_back(fmt::format("the link has {} {}", key, value.dump()));
    }
  }
  for (const char* key : {"client", "server"}) {
    if (shrunk.contains(key) && shrunk[key].contains("stalls"))
      faults.push_back(fmt::format("the {} stalls {}", key, tell_span(shrunk[key]["stalls"])));
  }
  for (const Json& event : shrunk.value("events", Json::array()))
    faults.push_back("the client's address changes at " + event["at"].get<std::string>());
  return faults;
}

}  // namespace squall::sim
