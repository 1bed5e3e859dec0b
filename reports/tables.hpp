#pragma once

#include "squall/reports/result.hpp"
#include "squall/reports/table.hpp"

// The tables that the terminal, Markdown and the page share. One with nothing to say has no rows.
namespace squall::reports {

Table summary_table(const Result& result);
Table flow_table(const Result& result);
/// Staleness and freezes, for each flow of more than one message; and for each group too.
Table feel_table(const Result& result);
/// Which transport to choose at each sweep point.
Table choice_table(const Result& result);
Table group_table(const Result& result);
/// What datagrams met. Transports that met much the same share a row.
Table link_table(const Result& result);
Table worst_session_table(const Result& result);
Table violation_table(const Result& result);
Table expectation_table(const Result& result);
Table finding_table(const Result& result);

/// A table whose first columns are the transport and the swept keys, and a row of it.
Table start_table(std::string title, const Result& result);
void add_naming_column(Table& table, std::string heading);
std::vector<std::string>& start_row(Table& table, const Cell& cell,
                                    const std::vector<std::string>& more = {});

/// Says what the summary's intervals and bandwidth mean, and whether the result is whole.
std::string footnote(const Result& result);
/// Says what the columns of `feel_table` mean.
inline constexpr const char* feel_footnote =
    "Freezes are for one client, from its first message on; frozen time also counts a long wait "
    "for "
    "that. Stale is the age of the newest message, over time. A buffer is "
    "how far behind its quickest messages a client must play, to have the next for that share of "
    "the "
    "time. Both include the time between a flow's messages, so they suit streams of state.";
std::string percent(double share);
/// In milliseconds, without the unit.
std::string quantile_text(const Histogram& histogram, double share);
/// Such as "a, b and c"; or, with more than `most`, "a, b and 5 more".
std::string listed(std::vector<std::string> items, std::size_t most = SIZE_MAX,
                   std::string_view conjunction = "and");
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
