#include "squall/sim/scenario/reference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {
namespace {

std::string name_forms(const Json& schema) {
  std::vector<std::string> forms;
  for (const Json& form : schema.value("anyOf", Json::array())) {
    if (forms.empty() || forms.back() != name_forms(form)) forms.push_back(name_forms(form));
  }
  for (const Json& name : schema.value("enum", Json::array()))
    forms.push_back("`" + name.get<std::string>() + "`");
  if (!forms.empty()) return fmt::format("{}", fmt::join(forms, ", "));
  if (schema.contains("$ref"))
    return fmt::format("[{0}](#{0})",
                       schema["$ref"].get<std::string>().substr(std::strlen("#/$defs/")));
  if (schema.contains("title")) {
    // A range shows by its units what it is a range of.
    const std::string title = schema["title"];
    const std::size_t of = title.find(" of ");
    return of == std::string::npos ? title : title.substr(of + std::strlen(" of "));
  }
  if (schema.contains("items"))
    return fmt::format("list of up to {}: {}", schema["maxItems"].dump(),
                       name_forms(schema["items"]));
  if (schema.contains("minimum"))
    return fmt::format("{} to {}", schema["minimum"].dump(), schema["maximum"].dump());
  return schema["type"].is_array() ? "number or text" : schema["type"].get<std::string>();
}

/// A key is explained where it first appears, and listed by name wherever it recurs.
std::string describe_object(const std::string& name, const Json& schema,
                            std::map<std::string, std::string>& explained_in) {
  std::string rows;
  std::map<std::string, std::vector<std::string>> repeated;
  for (const auto& [key, value] : schema["properties"].items()) {
    const auto [first, is_new] = explained_in.emplace(key + value.dump(), name);
    if (!is_new) {
      repeated[first->second].push_back("`" + key + "`");
      continue;
    }
    std::string usual = value.contains("default") ? "`" + value["default"].dump() + "`" : "";
    if (std::ranges::count(schema.value("required", Json::array()), Json(key)) > 0)
      usual = "required";
    rows += fmt::format("| `{}` | {} | {} | {} |\n", key, name_forms(value), usual,
                        value["description"].get<std::string>());
  }
  std::string text = fmt::format("\n## {}\n", name);
  if (!rows.empty()) text += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n" + rows;
  for (const auto& [other, keys] : repeated)
    text += fmt::format("\nAs in [{0}](#{0}): {1}.\n", other, fmt::join(keys, ", "));
  return text;
}

}  // namespace

std::string key_reference() {
  std::string page =
      "# Scenario keys\n\nEvery key that a scenario may have. [Scenarios](scenarios.md) says how "
      "they work together.\n"
      "`squall schema --markdown` writes this page.\n";
  std::map<std::string, std::string> explained_in;
  page += describe_object("scenario", scenario_schema(), explained_in);
  for (const auto& [name, schema] : scenario_schema()["$defs"].items())
    page += describe_object(name, schema, explained_in);
  return page;
}

}  // namespace squall::sim
