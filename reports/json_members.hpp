#pragma once

#include <nlohmann/json.hpp>

#include "squall/reports/json.hpp"

// JSON for the structs that list their `members`.
namespace squall::reports {

struct IgnoreMember {
  void operator()(const char* /*name*/, auto /*member*/) const {}
};
template <class T>
concept HasMembers = requires(IgnoreMember ignore) { T::members(ignore); };

template <HasMembers T>
void to_json(Json& json, const T& value) {
  json = Json::object();
  T::members([&](const char* name, auto member) { json[name] = value.*member; });
}

template <HasMembers T>
void from_json(const Json& json, T& value) {
  T::members([&](const char* name, auto member) { json.at(name).get_to(value.*member); });
}

void to_json(Json& json, const Spread& spread);
void from_json(const Json& json, Spread& spread);
void to_json(Json& json, const Histogram& histogram);
void from_json(const Json& json, Histogram& histogram);

}  // namespace squall::reports
