// Parts of the page, in HTML for page.css. All that a user wrote is escaped.
#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// A long table starts closed. `note` is markup.
std::string table_markup(const Table& table, std::string_view note = "", int level = 2,
                         std::size_t longest_open = 24);
std::string lines_markup(const std::string& text);
std::string section_markup(const Section& section, bool has_failed);
/// Empty if nothing failed.
std::string failures_markup(const Result& result);
std::string answer_markup(const Result& result);
/// The findings that matter most.
std::string advice_markup(const Result& result);

}  // namespace squall::reports
