#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/interval.hpp"
#include "squall/reports/result/json_members.hpp"

namespace squall::reports {
namespace {

Json rounded(std::optional<double> value) {
  return value ? Json(std::round(*value * 1e6) / 1e6) : Json();
}

Json rounded_ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? Json() : rounded(ratio(part, whole));
}

Json describe_latency(const Histogram& histogram) {
  const auto figure = [&](auto compute) {
    return histogram.total == 0 ? Json() : rounded(compute());
  };
  const auto quantile = [&](double share) {
    return figure([&] { return histogram.quantile(share); });
  };
  return {{"mean", figure([&] { return histogram.mean(); })},
          {"p50", quantile(0.5)},
          {"p90", quantile(0.9)},
          {"p99", quantile(0.99)},
          {"p999", quantile(0.999)},
          {"max", figure([&] { return static_cast<double>(histogram.max) / 1e6; })},
          {"min", figure([&] { return static_cast<double>(histogram.min) / 1e6; })}};
}

Json describe_share(const Part& part, const Within& within) {
  const auto interval = interval_of(part, within);
  return {{"share", rounded_ratio(within.count, part.traffic().messages.sent)},
          {"low", interval ? rounded(interval->low) : Json()},
          {"high", interval ? rounded(interval->high) : Json()}};
}

void add_feel(Json& json, std::span<const Feel* const> groups, const Part& part) {
  if (groups.empty()) return;
  const Feel feel = merged(groups);
  const auto figure = [&](auto compute) {
    return feel.is_measured() ? rounded(compute()) : Json();
  };
  const auto staleness = [&](double share) {
    return figure([&] { return feel.staleness(share); });
  };
  const auto buffer = [&](double share) {
    return figure([&] { return interpolation_buffer(groups, share); });
  };
  json["staleness_ms"] = {{"mean", figure([&] { return feel.mean_staleness(); })},
                          {"p50", staleness(0.5)},
                          {"p99", staleness(0.99)},
                          {"p999", staleness(0.999)},
                          {"max", figure([&] { return ratio(feel.rises_to.max, 1'000'000); })}};
  json["freezes"] = {
      {"per_minute", figure([&] { return feel.freezes_per_minute(part.playing_ns()); })},
      {"longest_ms", figure([&] { return ratio(feel.longest_freeze_us, 1000); })},
      {"share",
       feel.viewers + feel.starved > 0 ? rounded(feel.frozen_share(part.playing_ns())) : Json()},
      {"starved_clients", feel.starved}};
  json["interpolation_buffer_ms"] = {{"p99", buffer(0.99)}, {"p999", buffer(0.999)}};
}

void add_traffic(Json& json, const Part& part, const std::vector<Deadline>& deadlines) {
  const Traffic& traffic = part.traffic();
  json["messages"] = traffic.messages;
  json["messages"].update({{"lost", traffic.remainder.lost}, {"late", traffic.remainder.late}});
  json["delivered"]["share"] = rounded_ratio(traffic.messages.delivered, traffic.messages.sent);
  for (std::size_t i = 0; i < deadlines.size(); ++i)
    json["within"][deadlines[i].label] = describe_share(part, traffic.within[i]);
  if (traffic.on_time) json["on_time"] = describe_share(part, *traffic.on_time);
  json["latency_ms"] = describe_latency(traffic.latency);
  if (traffic.round_trip.total > 0) json["round_trip_ms"] = describe_latency(traffic.round_trip);
}

Json describe_sessions(const Part& part) {
  const Sessions sessions = part.sessions();
  Json json = sessions;
  json["survival"] = rounded_ratio(sessions.survived, sessions.opened);
  if (!part.cell->sampling) return json;
  const auto interval = survival_interval_of(part);
  json["low"] = interval ? rounded(interval->low) : Json();
  json["high"] = interval ? rounded(interval->high) : Json();
  return json;
}

Json describe_crossings(const Crossings& met) {
  return {{"datagrams", met.datagrams()},
          {"loss", rounded_ratio(met.dropped, met.datagrams())},
          {"overtaking", rounded_ratio(met.overtaking, met.datagrams())},
          {"longest_loss_ms", static_cast<double>(met.peak_loss_us) / 1e3},
          {"delay_ms", describe_latency(met.delay)}};
}

void add_link(Json& json, const std::optional<Link>& link, const Cell& cell) {
  if (!link) return;
  json["link"] = {{"up", describe_crossings(link->up)}, {"down", describe_crossings(link->down)}};
  json["competing"]["kbit_per_second"] = rounded(link->competing_kbit_per_second(cell.duration_ns));
}

void add_bandwidth(Json& json, const Part& part) {
  const std::optional<Link> link = part.link();
  const auto bytes = link ? link->mean_bytes() : std::nullopt;
  if (!bytes) return;
  const double scale = 8e6 / static_cast<double>(part.playing_ns());
  json["wire"].emplace("kbit_per_second", rounded(scale * ((*bytes)[0] + (*bytes)[1])));
  json["wire"]["up"]["kbit_per_second"] = rounded(scale * (*bytes)[0]);
  json["wire"]["down"]["kbit_per_second"] = rounded(scale * (*bytes)[1]);
}

void add_at_path(Json& json, const std::string& path, std::optional<double> value) {
  Json* place = &json;
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = path.find('.', begin);
    place = &(*place)[path.substr(begin, end - begin)];
  }
  *place = path.ends_with(".count") && value ? Json(std::llround(*value)) : rounded(value);
}

void add_game(Json& json, const Part& part) {
  for (const auto& [path, heading, value] : part.game_figures())
    add_at_path(json["game"], path, value);
  for (const auto& [path, value, is_gated] : part.program_figures()) add_at_path(json, path, value);
}

/// `part` is a flow, or one group's.
Json describe_flow(const Part& part, std::size_t flow, const std::vector<Deadline>& deadlines) {
  const Cell& cell = *part.cell;
  Json json{{"name", cell.flow_names.at(flow)}};
  if (!part.is_of_group() || cell.tally.flow_of_group(part.index, flow) != nullptr) {
    add_traffic(json, part, deadlines);
    if (const auto own = cell.flow_deadlines.find(flow); own != cell.flow_deadlines.end()) {
      json["deadline"] = own->second;
      json["within"].emplace(own->second, json.value("on_time", Json()));
    }
  }
  if (!part.is_of_group()) {
    add_feel(json, cell.tally.feel_by_group(flow), part);
  } else if (const auto& feel = cell.tally.groups[part.index].feel) {
    add_feel(json, std::array{&feel->at(flow)}, part);
  }
  return json;
}

Json describe_player(const Player& player, const Cell& cell) {
  Json json{{"client", player.client},
            {"seed", player.seed},
            {"group", cell.group_names.at(player.group)},
            {"sent", player.sent},
            {"delivered", player.delivered},
            {"within_last_deadline", rounded(ratio(player.in_time, player.sent))},
            {"mean_ms", rounded(ratio(player.latency_us, player.delivered) / 1e3)},
            {"max_ms", rounded(static_cast<double>(player.max_latency_us) / 1e3)},
            {"retransmits", player.retransmits},
            {"peak_backlog", player.peak_backlog},
            {"timeouts", player.timeouts}};
  if (player.rejected) json["rejected"] = *player.rejected;
  return json;
}

void add_parts(Json& json, const Cell& cell, const std::vector<Deadline>& deadlines) {
  const Tally& tally = cell.tally;
  json["flows"] = Json::array();
  for (std::size_t i = 0; i < tally.flows.size(); ++i)
    json["flows"].push_back(describe_flow({&cell, Part::Kind::flow, i}, i, deadlines));
  // Where the scenario names no group, nobody looks for a flow under one.
  const bool has_groups = cell.group_names != std::vector<std::string>{"all"};
  for (std::size_t i = 0; i < tally.groups.size(); ++i) {
    Json& group = json["groups"].emplace_back(Json{{"name", cell.group_names.at(i)}});
    add_traffic(group, {&cell, Part::Kind::group, i}, deadlines);
    group["sessions"] = describe_sessions({&cell, Part::Kind::group, i});
    add_link(group, tally.groups[i].link, cell);
    add_bandwidth(group, {&cell, Part::Kind::group, i});
    add_game(group, {&cell, Part::Kind::group, i});
    for (std::size_t flow = 0; has_groups && tally.groups[i].feel && flow < tally.flows.size();
         ++flow)
      group["flows"].push_back(
          describe_flow({&cell, Part::Kind::group_flow, i, flow}, flow, deadlines));
  }
  json["worst_sessions"] = Json::array();
  for (const Player& player : tally.worst)
    json["worst_sessions"].push_back(describe_player(player, cell));
}

Json describe_flaws(const std::vector<Flaw>& flaws) {
  Json list = Json::array();
  for (const Flaw& flaw : flaws) {
    list.push_back(
        {{"reason", flaw.id()}, {"subject", flaw.subject}, {"count", flaw.count}, {"of", flaw.of}});
  }
  return list;
}

void add_verdicts(Json& json, const Cell& cell) {
  json["failed_runs"] = cell.tally.failed_runs;
  json["violations"] = Json::array();
  for (const Violation& violation : cell.tally.violations) {
    json["violations"].push_back({{"property", violation.property},
                                  {"seed", violation.seed},
                                  {"time_ms", static_cast<double>(violation.time_ns) / 1e6},
                                  {"detail", violation.detail},
                                  {"replay", violation.replay}});
  }
  json["expectations"] = Json::array();
  for (const Expectation& expectation : cell.expectations) {
    Json& item = json["expectations"].emplace_back(Json{{"metric", expectation.metric},
                                                        {"value", rounded(expectation.value)},
                                                        {"passed", expectation.passed}});
    if (expectation.min) item["min"] = *expectation.min;
    if (expectation.max) item["max"] = *expectation.max;
  }
  json["findings"] = cell.findings;
  if (!cell.untested.empty()) json["untested"] = cell.untested;
  json["disqualified"] = describe_flaws(flaws_of(cell));
  if (const std::vector<Flaw> flaws = flaws_not_allowed(cell); !flaws.empty())
    json["not_allowed"] = describe_flaws(flaws);
}

}  // namespace

Json describe(const Cell& cell, const std::vector<Deadline>& deadlines) {
  const Tally& tally = cell.tally;
  Json json{
      {"transport", cell.transport}, {"sweep", Json::object()},
      {"runs", tally.runs},          {"digest", fmt::format("{:016x}", tally.digest)},
      {"clients", cell.clients},     {"duration_ms", static_cast<double>(cell.duration_ns) / 1e6}};
  for (const Setting& setting : cell.sweep) json["sweep"][setting.key] = Json::parse(setting.json);
  if (!cell.libraries.empty()) json["libraries"] = cell.libraries;
  add_traffic(json, {&cell}, deadlines);
  json["wire"] = tally.wire;
  json["wire"]["bytes_per_message"] = rounded_ratio(tally.wire.bytes, tally.all.messages.sent);
  json["wire"]["kbit_per_second"] = rounded(cell.kbit_per_second());
  if (tally.programs) {
    // Nothing shows which of their datagrams are resends.
    for (const char* key : {"retransmits", "spurious_retransmits", "first_transmissions"})
      json["wire"][key] = nullptr;
    json["broken"]["share"] = rounded_ratio(tally.programs->broken, tally.runs);
  }
  add_bandwidth(json, {&cell});
  add_game(json, {&cell});
  add_link(json, tally.link(), cell);
  json["sessions"] = describe_sessions({&cell});
  const Spread& busy = tally.egress.busy_millionths;
  json["egress"] = {{"utilization", busy.runs == 0 ? Json() : rounded(busy.mean() / 1e6)},
                    {"storm_seconds", rounded(ratio(tally.egress.storm_seconds, tally.runs))}};
  json["counters"] = tally.counters;
  add_parts(json, cell, deadlines);
  add_verdicts(json, cell);
  return json;
}

const Json* find_metric(const Json& cell, std::string_view path) {
  if (!cell.is_structured()) return nullptr;
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  // Names and deadlines may hold dots, so each key is tried as a prefix.
  for (const auto& [key, item] : cell.items()) {
    const std::string name =
        cell.is_array() && item.contains("name") ? item["name"].get<std::string>() : key;
    if (!std::ranges::equal(path.substr(0, name.size()), name, same)) continue;
    if (path.size() == name.size()) return item.is_number() || item.is_null() ? &item : nullptr;
    const Json* found =
        path[name.size()] == '.' ? find_metric(item, path.substr(name.size() + 1)) : nullptr;
    if (found != nullptr) return found;
  }
  return nullptr;
}

}  // namespace squall::reports
