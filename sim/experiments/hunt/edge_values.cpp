#include "squall/sim/experiments/hunt/edge_values.hpp"

#include <nlohmann/json.hpp>

namespace squall::sim {
namespace {

void add_differences(const Json& value, const Json::json_pointer& place, const Json& written,
                     std::vector<std::string>& pointers) {
  if (value.is_object()) {
    for (const auto& item : value.items())
      add_differences(item.value(), place / item.key(), written, pointers);
  } else if (!written.contains(place) || written[place] != value) {
    pointers.push_back(place.to_string());
  }
}

/// A case that cannot be read shows nothing.
bool is_seen_to_keep(const HuntTarget& target, const Json& document, const std::string& property) {
  try {
    return !target.run(document, {.only_once = true}).failed_runs.contains(property);
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> edge_values_in(const HuntTarget& target, const Json& document) {
  std::vector<std::string> pointers;
  add_differences(document["transports"][0], Json::json_pointer(), target.transport(), pointers);
  return pointers;
}

Json without_edge_value(const HuntTarget& target, Json document, const std::string& pointer) {
  Json& transport = document["transports"][0];
  Json::json_pointer place(pointer);
  // An object that held nothing else goes too.
  for (; !target.transport().contains(place); place.pop_back()) {
    Json& owner = transport[place.parent_pointer()];
    owner.erase(place.back());
    if (!owner.empty()) return document;
  }
  transport[place] = target.transport()[place];
  return document;
}

std::vector<std::string> needed_edge_values(const HuntTarget& target, const Json& document,
                                            const std::string& property) {
  std::vector<std::string> settings;
  for (const std::string& pointer : edge_values_in(target, document)) {
    if (!is_seen_to_keep(target, without_edge_value(target, document, pointer), property)) continue;
    std::string& setting = settings.emplace_back(pointer.substr(1));
    std::ranges::replace(setting, '/', '.');
    setting += "=" + document["transports"][0][Json::json_pointer(pointer)].dump();
  }
  return settings;
}

}  // namespace squall::sim
