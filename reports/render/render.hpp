#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// With every table. The short answer is in brief.hpp.
std::string to_terminal(const Result& result);
std::string to_terminal(const Section& section);
std::string to_markdown(const Result& result);
std::string to_csv(const Result& result);
std::string to_junit(const Result& result);
/// One page that needs no network.
std::string to_html(const Result& result);

/// The flags with which `squall run` makes a result's cells of its scenario.
std::string flags_to_remake(const Result& result);
}  // namespace squall::reports
