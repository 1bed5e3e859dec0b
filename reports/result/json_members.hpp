#pragma once

#include <nlohmann/json.hpp>

#include "squall/reports/result/json.hpp"

// JSON for the structs that list their `members` or `columns`. An optional member may be absent.
namespace squall::reports {

struct IgnoreMember {
  void operator()(const char* /*name*/, auto /*member*/) const {}
  void operator()(auto /*member*/) const {}
};
template <class T>
concept HasMembers = requires(IgnoreMember ignore) { T::members(ignore); };

/// Goes as a list, since a result holds many.
template <class T>
concept HasColumns = requires(IgnoreMember ignore) { T::columns(ignore); };

template <class T>
void write_member(Json& json, const char* name, const T& value) {
  json[name] = value;
}
template <class T>
void write_member(Json& json, const char* name, const std::optional<T>& value) {
  if (value) json[name] = *value;
}

template <class T>
void read_member(const Json& json, const char* name, T& value) {
  json.at(name).get_to(value);
}
template <class T>
void read_member(const Json& json, const char* name, std::optional<T>& value) {
  if (json.contains(name)) json[name].get_to(value.emplace());
}

template <class T>
void write_column(Json& json, const T& value) {
  json.push_back(value);
}
template <class T>
void write_column(Json& json, const std::optional<T>& value) {
  json.push_back(value ? Json(*value) : Json());
}

template <class T>
void read_column(const Json& json, std::size_t column, T& value) {
  json.at(column).get_to(value);
}
template <class T>
void read_column(const Json& json, std::size_t column, std::optional<T>& value) {
  if (column < json.size() && !json[column].is_null()) json[column].get_to(value.emplace());
}

template <HasMembers T>
void to_json(Json& json, const T& value) {
  json = Json::object();
  T::members([&](const char* name, auto member) { write_member(json, name, value.*member); });
}

template <HasMembers T>
void from_json(const Json& json, T& value) {
  T::members([&](const char* name, auto member) { read_member(json, name, value.*member); });
}

template <HasColumns T>
void to_json(Json& json, const T& value) {
  json = Json::array();
  T::columns([&](auto member) { write_column(json, value.*member); });
  while (json.back().is_null()) json.erase(json.size() - 1);
}

template <HasColumns T>
void from_json(const Json& json, T& value) {
  std::size_t column = 0;
  T::columns([&](auto member) { read_column(json, column++, value.*member); });
}

void to_json(Json& json, const Spread& spread);
void from_json(const Json& json, Spread& spread);
void to_json(Json& json, const Feel::Squares& squares);
void from_json(const Json& json, Feel::Squares& squares);
void to_json(Json& json, const Histogram& histogram);
void from_json(const Json& json, Histogram& histogram);

}  // namespace squall::reports
