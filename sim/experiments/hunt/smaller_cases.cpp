#include "squall/sim/experiments/hunt/smaller_cases.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/experiments/hunt/case_parts.hpp"

namespace squall::sim {
namespace {

/// Takes an item away if it is `gone`'s, and renumbers it if it is a later client's.
void erase_items_of(Json& items, std::size_t gone, const char* key, auto name_of) {
  erase_if(items.get_ref<Json::array_t&>(),
           [&](const Json& item) { return item.value(key, Json()) == name_of(gone); });
  for (std::size_t later = gone + 1; later < max_case_clients; ++later) {
    for (Json& item : items) {
      if (item.value(key, Json()) == name_of(later)) item[key] = name_of(later - 1);
    }
  }
}

/// Each kind of fault in the script, on each of the first few datagrams.
Json early_faults(const Json& script) {
  Json faults = Json::array();
  for (int datagram = 1; datagram <= 4; ++datagram) {
    for (const Json& fault : script) {
      if (fault["do"] == "corrupt") continue;
      Json early{{"direction", fault["direction"]}, {"datagram", datagram}, {"do", fault["do"]}};
      if (fault.contains("by")) early["by"] = "200ms";
      if (std::ranges::count(faults, early) == 0) faults.push_back(early);
    }
  }
  return faults;
}

}  // namespace

Json without_client(Json document, std::size_t gone) {
  erase_items_of(document["clients"], gone, "name", group_of_client);
  const bool is_alone = document["clients"].size() == 1;
  const auto renumber = [&](Json& owner, const char* list, const char* key, auto name_of) {
    if (!owner.contains(list)) return;
    erase_items_of(owner[list], gone, key, name_of);
    for (Json& item : owner[list]) {
      if (is_alone) item.erase(key);
    }
  };
  renumber(document, "events", "group", group_of_client);
  for (Json& flow : document["traffic"])
    renumber(flow, "messages", "client", [](std::size_t client) { return client; });
  erase_if(document["traffic"].get_ref<Json::array_t&>(),
           [](const Json& flow) { return flow.contains("messages") && flow["messages"].empty(); });
  if (!is_alone) return document;
  const Json own_link = document["clients"][0].value("link", Json::object());
  document["link"].update(own_link);
  document.erase("clients");
  return document;
}

std::vector<Json> tiny_cases(const Json& scripted) {
  constexpr std::size_t most_messages = 3;
  const Json script = scripted["link"].value("script", Json::array());
  const Json faults = early_faults(script);
  std::size_t size = script.size();
  for (const Json& flow : scripted["traffic"]) size += flow["messages"].size();

  std::vector<Json> cases;
  Json tiny = scripted;
  for (std::size_t count = 1; count <= most_messages && count + 1 < size; ++count) {
    for (Json flow : scripted["traffic"]) {
      if (flow["messages"].size() < count) continue;
      flow["messages"].get_ref<Json::array_t&>().resize(count);
      tiny["traffic"] = Json::array({flow});
      for (const Json& fault : faults) {
        tiny["link"]["script"] = Json::array({fault});
        cases.push_back(tiny);
      }
    }
  }
  return cases;
}

}  // namespace squall::sim
