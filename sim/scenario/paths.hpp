#pragma once

#include "squall/sim/base/document.hpp"

namespace squall::sim {

struct Scenario;

/// Sets what a dotted path names in a scenario, making objects on the way. In a list, a step is an
/// item's name or number; any other step goes to every item that can have that key. Returns a JSON
/// pointer to each place set. Throws `BadInput`.
std::vector<std::string> set_path(Json& document, std::string_view path, const Json& value);

/// How a path names an item of a list: by its name, unless a path cannot hold that.
std::string step_to(const std::string& name, std::size_t index);
/// The object that has its keys, such as `split`.
std::string path_of_flow(const Scenario& scenario, std::size_t index);

/// Whether a transport of this type has the option that `path` starts with.
bool has_option(const std::string& type, std::string_view path);

/// The name that a transport has, or gets by default.
std::string transport_name(const Json& transport);

/// Gives each transport its default name for good, so that sweeping its preset does not rename it.
void fix_names(Json& document);

std::string default_flow_name(std::size_t index);

/// Text that is not JSON stands for a string.
Json parse_setting_value(const std::string& text);

/// Whether two values say the same, as "5%" and 0.05 do.
bool same_value(const Json& a, const Json& b);

}  // namespace squall::sim
