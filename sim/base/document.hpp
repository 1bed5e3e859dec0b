#pragma once

#include "squall/reports/result/json.hpp"
#include "squall/sim/base/files.hpp"

namespace squall::sim {

using reports::Json;

inline constexpr std::size_t max_scenario_mib = 4;
inline constexpr std::size_t max_nesting = 32;
inline constexpr std::size_t max_object_keys = 256;

/// Parses JSON, which may have comments and a byte-order mark. Throws `BadInput` for bad syntax,
/// a repeated key, or too much nesting.
Json parse_document(std::string_view text);

/// Puts every key in lower case, except within `options`, whose keys are for other code to judge.
void fold_keys(Json& value, const std::string& path = "");
/// Where a dotted path, in lower case, has named an object whose keys are the user's own, such as
/// `options` or `env`. `npos` if it names none.
std::size_t where_case_is_kept(const std::string& path);

/// The value as a message may quote it: short, and valid UTF-8.
std::string quote(const Json& value);
std::string join_path(const std::string& parent, std::string_view key);

}  // namespace squall::sim
