#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/api/api.hpp"
#include "squall/sim/scenario/profiles.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim::api {
namespace {

std::string list_profiles(bool measured) {
  reports::Table links{"", {{"profile"}, {"key"}, {"value, one way"}}};
  for (const Profile& profile : profiles()) {
    if ((profile.source != nullptr) != measured) continue;
    const char* name = profile.name;
    if (measured) links.rows.push_back({std::exchange(name, ""), "(source)", profile.source});
    const Json link = Json::parse(profile.link);
    for (const auto& [key, value] : link.items())
      links.rows.push_back({std::exchange(name, ""), key, value.dump()});
  }
  return to_text(links);
}

}  // namespace

std::string catalogue() {
  reports::Table types{"", {{"type"}, {"preset"}, {""}}};
  for (const TransportType& type : transport_types()) {
    types.rows.push_back({type.name, "", type.summary});
    for (const auto& [name, meaning] : type.presets) types.rows.push_back({"", name, meaning});
  }
  return fmt::format(
      "Transports\n{}\nMeasured link profiles\n{}\nOther link profiles. Their numbers are "
      "illustrative, not measured.\n{}",
      to_text(types), list_profiles(true), list_profiles(false));
}

}  // namespace squall::sim::api
