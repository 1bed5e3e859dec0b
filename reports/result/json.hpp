#pragma once

#include <nlohmann/json_fwd.hpp>

#include "squall/reports/result/result.hpp"

namespace squall::reports {

using Json = nlohmann::ordered_json;

inline constexpr int result_format = 1;

/// Indented, with whatever fits on one line kept on it.
std::string pretty(const Json& value);

/// A cell's figures under the result file's names.
Json describe(const Cell& cell, const std::vector<Deadline>& deadlines);
/// The figure at a dotted path into `describe`'s answer, where a list's items go by name. It is
/// null if there was nothing to measure, and the pointer is null if there is no such figure.
const Json* find_metric(const Json& cell, std::string_view path);

std::string to_json(const Result& result);
/// Throws `BadInput`.
Result result_from_json(const Json& file);

std::string to_json(const Tally& tally);
Tally tally_from_json(std::string_view text);

}  // namespace squall::reports
