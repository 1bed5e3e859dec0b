#include "squall/sim/scenario/idle_link_keys.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace squall::sim {
namespace {

constexpr const char* needs_bottleneck = R"(does nothing without a "rate" or a "trace")";

const char* key_of(Direction direction) { return direction == up ? "up" : "down"; }

bool has_bottleneck(const Path& path) {
  return std::ranges::any_of(path.states(), &Capacity::limited, &Conditions::capacity);
}

bool has_trace(const Path& path) {
  return std::ranges::any_of(
      path.states(), [](const Conditions& state) { return state.capacity.trace != nullptr; });
}

bool mentions(const Json& value, const char* key) {
  return value.is_structured() &&
         (value.contains(key) ||
          std::ranges::any_of(value, [&](const Json& item) { return mentions(item, key); }));
}

void refuse_idle_competitors(const Value& link, const BothWays<Path>& paths, Direction direction) {
  if (paths[direction].competing.empty() || has_bottleneck(paths[direction]) ||
      paths[direction].policer)
    return;
  link.member(key_of(direction)).member("competing").require(false, needs_bottleneck);
  link.member("competing").require(has_bottleneck(paths[opposite(direction)]), needs_bottleneck);
  link.member("competing")
      .require(
          false,
          fmt::format(
              R"(holds for both directions, but "{}" has no "rate" or "trace"; put it under "{}")",
              key_of(direction), key_of(opposite(direction))));
}

bool sets_key(const Json& link, const char* direction, const char* key) {
  return link.contains(key) || (link.contains(direction) && link[direction].contains(key));
}

}  // namespace

void refuse_idle_link_keys(const Value& link, std::span<const Group> groups) {
  if (!link) return;
  const auto any_has = [&](bool (*has)(const Path&)) {
    return std::ranges::any_of(
        groups, [&](const Group& group) { return std::ranges::any_of(group.link, has); });
  };
  const bool any_is_narrow = any_has(has_bottleneck);
  if (!any_is_narrow && mentions(link.json(), "queue")) link.member("queue").fail(needs_bottleneck);
  for (const Value& part : {link.member("up"), link.member("down"), link}) {
    const Value discipline = part.member("discipline");
    discipline.require(any_is_narrow || !discipline || discipline.json() == "fifo",
                       needs_bottleneck);
    part.member("trace_start").require(any_has(has_trace), R"(does nothing without a "trace")");
  }
  for (const Group& group : groups) {
    for (const Direction direction : {up, down})
      refuse_idle_competitors(link, group.link, direction);
  }
}

std::vector<std::string> overridden_link_keys(const Json& document) {
  std::vector<std::string> paths;
  if (!document.contains("link") || !document.contains("clients") ||
      !document["clients"].is_array())
    return paths;
  const Json& link = document["link"];
  for (const char* key :
       {"loss", "delay", "rate", "queue", "mtu", "reorder", "duplicate", "corrupt", "policer"}) {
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
