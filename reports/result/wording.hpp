// Figures and lists as sentences say them.
#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

std::string percent(double share);
/// A number that a program printed, whose unit is not known.
std::string reading_text(double value);
/// In milliseconds, without the unit.
std::string quantile_text(const Histogram& histogram, double share);
/// Such as "a, b and c"; or, with more than `most`, "a, b and 5 more".
std::string listed(std::vector<std::string> items, std::size_t most = SIZE_MAX,
                   std::string_view conjunction = "and");
/// With a capital at its start. For our own words, never a user's name.
std::string capitalised(std::string text);
/// Such as " at link.loss=5%"; empty with no sweep.
std::string at_point(const Cell& cell);
/// Such as "at least 0.9".
std::string bounds_of(const Expectation& expectation);
/// Such as "within.100ms.share is 0.85, expected at least 0.9".
std::string explain(const Expectation& expectation);
std::string explain(const Violation& violation);
/// Such as "--set a=1 --set 'b=[2]'".
std::string set_flags(const std::vector<std::string>& settings);

}  // namespace squall::reports
