#include "squall/sim/scenario/overridden_keys.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/scenario/profiles.hpp"

namespace squall::sim {
namespace {

bool sets_key(const Json& link, const char* direction, const char* key) {
  if (link.contains(key) || (link.contains(direction) && link[direction].contains(key)))
    return true;
  const auto profile = std::ranges::find_if(
      profiles(), [&](const Profile& each) { return link.value("profile", "") == each.name; });
  return profile != profiles().end() && sets_key(Json::parse(profile->link), direction, key);
}

}  // namespace

std::vector<std::string> overridden_link_keys(const Json& document) {
  std::vector<std::string> paths;
  if (!document.contains("link") || !document.contains("clients") ||
      !document["clients"].is_array())
    return paths;
  const Json& link = document["link"];
  for (const char* key :
       {"loss", "delay", "rate", "queue", "mtu", "reorder", "duplicate", "corrupt"}) {
    const auto is_replaced = [&](const char* direction) {
      return std::ranges::all_of(document["clients"], [&](const Json& group) {
        return group.contains("link") && sets_key(group["link"], direction, key);
      });
    };
    if (link.contains(key) && is_replaced("up") && is_replaced("down"))
      paths.push_back(std::string("link.") + key);
    for (const char* direction : {"up", "down"}) {
      if (link.contains(direction) && link[direction].contains(key) && is_replaced(direction))
        paths.push_back(std::string("link.") + direction + "." + key);
    }
  }
  return paths;
}

}  // namespace squall::sim
