#include "squall/reports/render/tables.hpp"

#include <fmt/format.h>
#include <set>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/interval.hpp"
#include "squall/reports/result/metric.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/contest_text.hpp"

namespace squall::reports {
namespace {

using Row = std::vector<std::string>;

void add_numeric_columns(Table& table, const Row& headings) {
  for (const std::string& heading : headings) table.columns.push_back({heading, true});
}

bool has_flow_deadlines(const Result& result) {
  return !result.cells.empty() && result.cells[0].tally.all.on_time;
}

void add_traffic_columns(Table& table, const Result& result) {
  if (!result.shows_messages()) return;
  for (const Deadline& deadline : result.deadlines)
    table.columns.push_back({"within " + deadline.label, true});
  if (has_flow_deadlines(result)) table.columns.push_back({"on time", true});
  add_numeric_columns(table, {"p50 ms", "p99 ms"});
}

void add_traffic_cells(Row& row, const Part& part, const Result& result) {
  if (!result.shows_messages()) return;
  const Traffic& traffic = part.traffic();
  for (const Within& within : traffic.within) row.push_back(share_with_interval(part, within));
  if (has_flow_deadlines(result))
    row.push_back(traffic.on_time ? share_with_interval(part, *traffic.on_time) : "-");
  row.insert(row.end(),
             {quantile_text(traffic.latency, 0.5), quantile_text(traffic.latency, 0.99)});
}

std::string properties_text(const Tally& tally) {
  std::string broken;
  for (const auto& [property, runs] : tally.failed_runs)
    broken += (broken.empty() ? "BROKEN: " : ", ") + property;
  if (!broken.empty()) return broken;
  const bool is_idle =
      tally.programs ? tally.wire.dropped >= tally.wire.datagrams : tally.all.messages.sent == 0;
  return is_idle ? "untested" : "held";
}

/// Broken properties have a column of their own.
std::string disqualification_text(const Cell& cell) {
  std::vector<std::string> labels;
  for (const Flaw& flaw : flaws_of(cell)) {
    if (flaw.kind != Flaw::Kind::broken_property) labels.push_back(flaw.label());
  }
  return listed(labels, 2);
}

bool any_tally(const Result& result, auto holds) {
  return std::ranges::any_of(result.cells, holds, &Cell::tally);
}

}  // namespace

Table start_table(std::string title, const Result& result) {
  Table table{std::move(title), {{"transport"}}};
  if (result.cells.empty()) return table;
  for (const Setting& setting : result.cells[0].sweep) table.columns.push_back({setting.key, true});
  table.naming_columns = table.columns.size();
  return table;
}

void add_naming_column(Table& table, std::string heading) {
  table.columns.push_back({std::move(heading)});
  ++table.naming_columns;
}

Row& start_row(Table& table, const Cell& cell, const Row& more) {
  Row& row = table.rows.emplace_back(Row{cell.transport});
  for (const Setting& setting : cell.sweep) row.push_back(setting.text());
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

Table summary_table(const Result& result) {
  const bool has_flaws = std::ranges::any_of(
      result.cells, [](const Cell& cell) { return !disqualification_text(cell).empty(); });
  const bool has_untested =
      std::ranges::any_of(result.cells, [](const Cell& cell) { return !cell.untested.empty(); });
  const bool has_egress =
      any_tally(result, [](const Tally& tally) { return tally.egress.busy_millionths.runs > 0; });
  const bool has_sessions = any_tally(result, [](const Tally& tally) {
    return tally.counters.contains("heartbeat_timeouts") ||
           tally.sessions().survived < tally.sessions().opened;
  });
  Table table = start_table("Results", result);
  add_traffic_columns(table, result);
  auto ranked = Metric::named(result.rank_by);
  if (ranked && (ranked->path == "on_time.share" || ranked->path.starts_with("within.")))
    ranked.reset();
  if (ranked) add_numeric_columns(table, {ranked->path});
  add_numeric_columns(table, {"kbit/s"});
  if (has_sessions) add_numeric_columns(table, {"survival"});
  if (has_egress) add_numeric_columns(table, {"egress", "storm s"});
  table.columns.push_back({"properties"});
  if (has_flaws) table.columns.push_back({"disqualified"});
  if (has_untested) table.columns.push_back({"untested"});
  for (const Cell& cell : result.cells) {
    const Tally& tally = cell.tally;
    if (tally.runs == 0) continue;
    Row& row = start_row(table, cell);
    add_traffic_cells(row, {&cell}, result);
    if (ranked) row.push_back(ranked->text(ranked->of(cell, result.deadlines)));
    row.push_back(fmt::format("{:.1f}", cell.kbit_per_second()));
    if (has_sessions) row.push_back(survival_with_interval({&cell}));
    if (has_egress) {
      row.push_back(percent(tally.egress.busy_millionths.mean() / 1e6));
      row.push_back(fmt::format("{:.1f}", ratio(tally.egress.storm_seconds, tally.runs)));
    }
    row.push_back(properties_text(tally));
    if (has_flaws) row.push_back(disqualification_text(cell));
    if (has_untested) row.push_back(listed(cell.untested));
  }
  return table;
}

Table flow_table(const Result& result) {
  const bool has_replies =
      any_tally(result, [](const Tally& tally) { return tally.all.round_trip.total > 0; });
  Table table = start_table("Flows", result);
  add_naming_column(table, "flow");
  add_numeric_columns(table, {"sent", "delivered"});
  add_traffic_columns(table, result);
  if (has_replies) add_numeric_columns(table, {"round trip p50 ms", "round trip p99 ms"});
  for (const Cell& cell : result.cells) {
    for (std::size_t i = 0; i < cell.tally.flows.size(); ++i) {
      const Traffic& flow = cell.tally.flows[i];
      Row& row = start_row(table, cell,
                           {cell.flow_names[i], std::to_string(flow.messages.sent),
                            percent(ratio(flow.messages.delivered, flow.messages.sent))});
      add_traffic_cells(row, {&cell, Part::Kind::flow, i}, result);
      if (has_replies)
        row.insert(row.end(),
                   {quantile_text(flow.round_trip, 0.5), quantile_text(flow.round_trip, 0.99)});
    }
  }
  return table;
}

Table choice_table(const Result& result) {
  Table table = start_table("Which to choose", result);
  table.columns.erase(table.columns.begin());
  if (table.columns.empty() || result.shard) return table;
  table.naming_columns = table.columns.size();
  table.columns.insert(table.columns.end(), {{"choose"}, {"why"}});
  for (const Contest& contest : Contest::all_in(result)) {
    const auto [transports, reason] = choice_in(contest, result);
    Row& row = start_row(table, *contest.any, {transports, reason});
    row.erase(row.begin());
  }
  return table;
}

Table group_table(const Result& result) {
  Table table = start_table("Groups", result);
  add_naming_column(table, "group");
  add_traffic_columns(table, result);
  add_numeric_columns(table, {"survival"});
  if (!result.shows_messages()) return table;
  for (const Cell& cell : result.cells) {
    for (std::size_t i = 0; cell.tally.groups.size() > 1 && i < cell.tally.groups.size(); ++i) {
      Row& row = start_row(table, cell, {cell.group_names[i]});
      add_traffic_cells(row, {&cell, Part::Kind::group, i}, result);
      row.push_back(survival_with_interval({&cell, Part::Kind::group, i}));
    }
  }
  return table;
}

Table worst_session_table(const Result& result) {
  constexpr std::size_t shown = 3;
  Table table = start_table("Worst sessions", result);
  add_naming_column(table, "group");
  add_numeric_columns(
      table, {"client", "seed",
              has_flow_deadlines(result) ? "on time" : "within " + result.deadlines.back().label,
              "mean ms", "max ms", "retransmits", "peak queue", "timeouts"});
  const bool has_rejected =
      any_tally(result, [](const Tally& tally) { return tally.sessions().rejected > 0; });
  if (has_rejected) table.columns.push_back({"session"});
  for (const Cell& cell : result.cells) {
    for (std::size_t i = 0; i < std::min(shown, cell.tally.worst.size()); ++i) {
      const Player& player = cell.tally.worst[i];
      const auto latency = [&](double ms) {
        return player.delivered == 0 ? "-" : fmt::format("{:.1f}", ms);
      };
      start_row(table, cell,
                {cell.group_names[player.group], std::to_string(player.client),
                 std::to_string(player.seed), percent(ratio(player.in_time, player.sent)),
                 latency(ratio(player.latency_us, player.delivered) / 1e3),
                 latency(ratio(player.max_latency_us, 1000)), std::to_string(player.retransmits),
                 std::to_string(player.peak_backlog), std::to_string(player.timeouts)});
      if (has_rejected)
        table.rows.back().emplace_back(player.rejected.value_or(false) ? "rejected" : "");
    }
  }
  return table;
}

Table violation_table(const Result& result) {
  Table table = start_table("Broken properties", result);
  table.columns.insert(table.columns.end(), {{"runs", true}, {"first violation"}, {"replay"}});
  for (const Cell& cell : result.cells) {
    Counts unreported = cell.tally.failed_runs;
    for (const Violation& violation : cell.tally.violations) {
      const auto runs = unreported.extract(violation.property);
      if (runs)
        start_row(table, cell,
                  {fmt::format("{} of {}", runs.mapped(), cell.tally.runs), explain(violation),
                   violation.replay});
    }
  }
  return table;
}

Table expectation_table(const Result& result) {
  Table table = start_table("Expectations", result);
  table.columns.insert(table.columns.end(), {{"outcome"}, {"expectation"}});
  for (const Cell& cell : result.cells) {
    for (const Demand& each : demands_on(cell)) start_row(table, cell, {each.word(), each.text});
  }
  return table;
}

Table finding_table(const Result& result) {
  Table table = start_table("Findings", result);
  table.columns.insert(table.columns.end(), {{"finding"}, {"evidence and advice"}});
  for (const Cell& cell : result.cells) {
    for (const Finding& finding : cell.findings)
      start_row(
          table, cell,
          {finding.id, finding.detail + (finding.set ? " Try: " + set_flags(*finding.set) : "")});
  }
  return table;
}

std::string footnote(const Result& result) {
  std::string text;
  if (result.partial)
    text += "Partial: the run was interrupted, and only the finished cells are here. ";
  if (result.shard) {
    return text + fmt::format("Shard {} of {}: merge all of them with squall report.",
                              result.shard->index, result.shard->count);
  }
  if (!result.shows_messages())
    text += "The programs mark no messages, so no share of them is shown. ";
  else if (!result.cells.empty() && result.cells[0].tally.runs > 1)
    text +=
        fmt::format("±, + and - give a 95% interval over {} runs. ", result.cells[0].tally.runs);
  std::set<std::string> libraries;
  for (const Cell& cell : result.cells) {
    for (const auto& [name, version] : cell.libraries)
      libraries.insert(fmt::format("{} {}", name, version));
  }
  if (!libraries.empty()) text += "It ran " + listed({libraries.begin(), libraries.end()}) + ". ";
  return text + "Bandwidth is for one client, both ways, with headers.";
}

}  // namespace squall::reports
