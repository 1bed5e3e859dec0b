#include "squall/sim/scenario/paths.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/scenario.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

using Pointer = Json::json_pointer;
using Places = std::vector<std::string>;

std::string text_at(const Json& object, const char* key) {
  return object.is_object() && object.contains(key) && object[key].is_string()
             ? object[key].get<std::string>()
             : "";
}

std::string first_step(std::string_view path) { return lowercase(path.substr(0, path.find('.'))); }
std::string_view after(std::string_view path, std::size_t step) {
  return path.substr(std::min(path.size(), step + 1));
}

bool is_feature_key(const std::string& key) {
  return key == "filters" || std::ranges::any_of(transport_types(), [&](const TransportType& type) {
           return std::ranges::count(type.feature_keys, key) > 0;
         });
}

/// A list that is not there yet needs its other items before one of them can be set.
void start_list(Json& place, const std::string& key) {
  for (const TransportType& type : transport_types()) {
    if (const auto blank = type.blank_lists.find(key); blank != type.blank_lists.end())
      place.emplace(key, parse_document(blank->second));
  }
}

Places set_within(Json& place, const Pointer& where, std::string_view path, const Json& value);

Places set_in_every_item(Json& list, const Pointer& where, std::string_view path,
                         const Json& value) {
  const std::string key = first_step(path);
  const bool of_transports = where == Pointer("/transports");
  // Changing a feature's option should not give that feature to a transport that lacks it.
  const bool only_where_present =
      of_transports && is_feature_key(key) && key.size() < path.size() &&
      std::ranges::any_of(list, [&](const Json& item) { return item.contains(key); });
  Places places;
  std::vector<std::string> known;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!list[i].is_object()) continue;
    const std::string type = folded(text_at(list[i], "type"));
    if (of_transports && scenario_schema()["$defs"].contains(type)) {
      for (const auto& option : scenario_schema()["$defs"][type]["properties"].items())
        known.push_back(option.key());
      known.push_back(transport_name(list[i]));
      if (!has_option(type, path) ||
          (only_where_present && list[i].value(key, Json(false)) == false))
        continue;
    }
    std::ranges::move(set_within(list[i], where / i, path, value), std::back_inserter(places));
  }
  if (places.empty())
    throw BadInput(fmt::format("nothing in the list is called, or has, {}{}", quote(key),
                               suggest(key, known)));
  return places;
}

/// As results show it.
std::string item_name(const Json& list, const Pointer& where, std::size_t index) {
  if (where == Pointer("/transports")) return transport_name(list[index]);
  const std::string name = text_at(list[index], "name");
  return name.empty() && where == Pointer("/traffic") ? default_flow_name(index) : name;
}

Places set_in_list(Json& list, const Pointer& where, std::string_view path, const Json& value) {
  const std::string lower = lowercase(path) + ".";
  for (const bool by_name : {true, false}) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      const std::string step = by_name ? folded(item_name(list, where, i)) : std::to_string(i);
      const bool replaces_item = step.size() == path.size();
      if (step.empty() || !lower.starts_with(step + ".") ||
          (by_name && replaces_item && !value.is_object()))
        continue;
      return set_within(list[i], where / i, after(path, step.size()), value);
    }
  }
  return set_in_every_item(list, where, path, value);
}

Places set_within(Json& place, const Pointer& where, std::string_view path, const Json& value) {
  std::string dotted = where.to_string();
  std::ranges::replace(dotted, '/', '.');
  const std::size_t kept_from = where_case_is_kept(dotted);
  if (path.empty()) {
    place = value;
    if (kept_from == std::string::npos) fold_keys(place, dotted.substr(dotted.empty() ? 0 : 1));
    return {where.to_string()};
  }
  if (place.is_array()) return set_in_list(place, where, path, value);
  if (!place.is_object()) place = Json::object();
  // The keys of these two are themselves paths, and the user's own keep their case.
  const bool whole = where == Pointer("/sweep") || where == Pointer("/tune");
  std::string key = whole ? lowercase(path) : first_step(path);
  if (kept_from == dotted.size()) key = path.substr(0, key.size());
  if (const std::size_t own = where_case_is_kept(key); whole && own < key.size())
    key.replace(own, key.size(), path.substr(own));
  if (key.size() < path.size()) start_list(place, key);
  return set_within(place[key], where / key, after(path, key.size()), value);
}

}  // namespace

Places set_path(Json& document, std::string_view path, const Json& value) {
  if (path.empty() || path.ends_with('.') || std::ranges::count(path, '.') > 16)
    throw BadInput("is not a dotted path, such as link.loss");
  return set_within(document, Pointer(), path, value);
}

std::string default_flow_name(std::size_t index) { return fmt::format("flow{}", index + 1); }

std::string step_to(const std::string& name, std::size_t index) {
  return name.find_first_of(".=") == std::string::npos ? name : std::to_string(index);
}

std::string path_of_flow(const Scenario& scenario, std::size_t index) {
  const Flow& flow = scenario.flows[index];
  return flow.is_games ? "game" : "traffic." + step_to(flow.name, index);
}

bool has_option(const std::string& type, std::string_view path) {
  return scenario_schema()["$defs"][type]["properties"].contains(first_step(path));
}

std::string transport_name(const Json& transport) {
  if (std::string name(trimmed(text_at(transport, "name"))); !name.empty()) return name;
  return folded(text_at(transport, transport.contains("preset") ? "preset" : "type"));
}

void fix_names(Json& document) {
  if (!document.contains("transports") || !document["transports"].is_array()) return;
  for (Json& transport : document["transports"]) {
    if (transport.is_object() && !transport_name(transport).empty())
      transport.emplace("name", transport_name(transport));
  }
}

Json parse_setting_value(const std::string& text) {
  if (Json::accept(text) || text.starts_with('{') || text.starts_with('['))
    return parse_document(text);
  return parse_document(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool same_value(const Json& a, const Json& b) {
  const auto plain = [](const Json& value) -> Json {
    if (!value.is_string()) return value;
    const auto quantity = parse_quantity(value.get_ref<const std::string&>());
    return quantity ? Json(quantity->value) : Json(folded(value.get_ref<const std::string&>()));
  };
  if (!a.is_structured() || a.type() != b.type()) return plain(a) == plain(b);
  if (a.is_array())
    return std::ranges::equal(a.get_ref<const Json::array_t&>(), b.get_ref<const Json::array_t&>(),
                              same_value);
  bool same = a.size() == b.size();
  for (const auto& [key, item] : a.items())
    same = same && b.contains(key) && same_value(item, b[key]);
  return same;
}

}  // namespace squall::sim
