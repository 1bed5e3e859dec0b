#pragma once

#include "squall/reports/result/metric.hpp"

namespace squall::reports {

/// Figures whose paths begin and end alike. In its words, {value} is a value with its unit,
/// {messages} names the messages meant, {of} their flow, and {part} is the rest of the path: a
/// deadline, a name, or a word such as "typical".
struct FigureKind {
  std::string_view begins;
  std::string_view ends;
  Metric::Unit unit;
  bool more_is_better;
  const char* heading;  ///< For a column.
  const char* name;
  const char* clause = "the {name} is {value}";
  const char* unit_name = "";  ///< Of a number.
};

/// The kind of the figure that `path` names, and how much of it names a flow or a group. Null if it
/// has none.
std::pair<const FigureKind*, std::size_t> kind_of_figure(const std::string& path);

}  // namespace squall::reports
