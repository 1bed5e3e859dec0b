#pragma once

#include "squall/reports/result/result.hpp"
#include "squall/reports/result/table.hpp"

// The tables that the terminal, Markdown and the page share. One with nothing to say has no rows.
namespace squall::reports {

Table summary_table(const Result& result);
/// The main figures of the scenario's `game`, for each group.
Table game_table(const Result& result);
/// Of the user's own programs: the figures that they print, and their datagrams each way.
Table printed_table(const Result& result);
Table wire_table(const Result& result);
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
    "for that. Stale is the age of the newest message, over time. A buffer is how far behind its "
    "quickest messages a client must play, to have the next for that share of the time. Those two "
    "are left out for a flow of under 8 messages a second.";

}  // namespace squall::reports
