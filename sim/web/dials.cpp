#include "squall/sim/web/dials.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/scenario/profiles.hpp"

namespace squall::sim::web {
namespace {

double milliseconds_in(const Json& duration) {
  return parse_quantity(duration.get<std::string>()).value_or(Quantity()).value / 1e6;
}

std::string as_duration(double milliseconds) {
  return spell(std::llround(milliseconds * 100) * 10us);
}

/// How far its slow packets are behind its quickest.
double jitter_in(const Json& delay) {
  for (const char* key : {"p90", "mean", "max"}) {
    if (delay.contains(key)) return milliseconds_in(delay[key]) - milliseconds_in(delay["min"]);
  }
  return 0;
}

double least_in(const Json& delay) {
  return milliseconds_in(delay.is_object() ? delay["min"] : delay);
}

Json reshaped(Json delay, double least, double jitter) {
  const double old_jitter = jitter_in(delay);
  if (jitter <= 0) return as_duration(least);
  if (old_jitter <= 0) return {{"min", as_duration(least)}, {"max", as_duration(least + jitter)}};
  const double old_least = least_in(delay);
  for (const auto& [key, value] : delay.items()) {
    if (key == "min" || key == "mean" || key == "max" || key.starts_with('p'))
      value = as_duration(least + (milliseconds_in(value) - old_least) * jitter / old_jitter);
  }
  return delay;
}

double share_lost(const Loss& loss) {
  const double bad = loss.to_bad > 0 ? loss.to_bad / (loss.to_bad + loss.to_good) : 0;
  return 1 - (1 - loss.blackouts.share) * (1 - bad * loss.when_bad - (1 - bad) * loss.when_good);
}

Json own_link_of(const Json& document, std::size_t group) {
  const Json clients = document.value("clients", Json());
  return clients.is_array() ? clients[group].value("link", Json::object()) : Json::object();
}

}  // namespace

Dials::Dials(const Study& study, const CellPlan& cell, std::size_t group)
    : scenario_(cell.scenario()), group_(group) {
  Json document = Json::parse(study.resolved);
  for (const auto& [key, json] : cell.point->sweep) set_path(document, key, Json::parse(json));
  document_ = document.dump();
}

/// The value that holds on the way down, or null.
Json Dials::written(const std::string& key) const {
  const Json document = Json::parse(document_);
  std::vector links{own_link_of(document, group_), document.value("link", Json::object())};
  const std::string profile = links[0].value("profile", links[1].value("profile", ""));
  for (const Profile& each : profiles()) {
    if (each.name == profile) links.push_back(parse_document(each.link));
  }
  for (const Json& link : links) {
    for (const Json& place : {link.value("down", Json::object()), link}) {
      if (place.contains(key)) return place[key];
    }
  }
  return key == "delay" ? Json(spell(Conditions().delay.min)) : Json();
}

std::vector<std::string> Dials::set_on_link(const std::string& key, const Json& value) const {
  const Json document = Json::parse(document_);
  Json link = own_link_of(document, group_);
  const std::string path =
      link.empty() ? "link" : "clients." + step_to(scenario_.groups[group_].name, group_) + ".link";
  if (link.empty()) link = document.value("link", Json::object());
  std::vector settings{fmt::format("{}.{}={}", path, key, value.dump())};
  for (const char* way : {"up", "down"}) {
    if (link.value(way, Json::object()).contains(key))
      settings.push_back(fmt::format("{}.{}.{}={}", path, way, key, value.dump()));
  }
  return settings;
}

Json Dials::list() const {
  Json dials = Json::array();
  const auto add = [&](const char* kind, const std::string& key, double value,
                       const std::string& name = "") {
    dials.push_back({{"kind", kind}, {"key", key}, {"name", name}, {"value", value}});
  };
  const Path& path = scenario_.groups[group_].link[down];
  add("loss", "loss", 100 * share_lost(path.usual.loss),
      path.outages.empty() ? "" : "besides outages");
  add("delay", "delay", least_in(written("delay")));
  add("jitter", "jitter", jitter_in(written("delay")));
  if (scenario_.game) {
    std::visit(
        [&]<class Rules>(const Rules& rules) {
          add("rate", "game.rate", rules.rate, "the game");
          if constexpr (std::is_same_v<Rules, SnapshotRules>) {
            add("buffer", "game.buffer",
                std::chrono::duration<double, std::milli>(rules.buffer).count());
          } else {
            add(std::is_same_v<Rules, LockstepRules> ? "turns" : "frames", "game.input_delay",
                rules.input_delay);
          }
        },
        scenario_.game->kind);
  }
  for (std::size_t i = 0; i < scenario_.flows.size(); ++i) {
    if (const Flow& flow = scenario_.flows[i];
        !flow.is_games && flow.listed.empty() && flow.rate >= 1)
      add("rate", path_of_flow(scenario_, i) + ".rate", flow.rate, flow.name);
  }
  return dials;
}

std::vector<std::string> Dials::move(const std::string& key, double value) const {
  if (key == "loss") {
    const Json share = fmt::format("{}%", value);
    Json loss = written("loss");
    if (!loss.contains("share") || value <= 0) return set_on_link("loss", share);
    loss["share"] = share;
    return set_on_link("loss", loss);
  }
  const Json delay = written("delay");
  if (key == "delay") return set_on_link("delay", reshaped(delay, value, jitter_in(delay)));
  if (key == "jitter") return set_on_link("delay", reshaped(delay, least_in(delay), value));
  return {fmt::format("{}={}{}", key, value, key == "game.buffer" ? "ms" : "")};
}

}  // namespace squall::sim::web
