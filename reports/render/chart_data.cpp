#include "squall/reports/render/chart_data.hpp"

#include <fmt/format.h>

#include <cmath>

#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/interval.hpp"
#include "squall/reports/result/json_members.hpp"
#include "squall/reports/result/metric.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

double thousandths(double value) { return std::round(value * 1e3) / 1e3; }

/// Pairs of a latency and the percentage of the messages sent that were no later, which holds until
/// the next.
Json distribution_of(const Traffic& traffic) {
  const Histogram& latency = traffic.latency;
  const auto in_use =
      std::ranges::count_if(latency.counts, [](std::uint64_t count) { return count > 0; });
  // A step of under half a point does not show among many.
  const std::uint64_t least_step = in_use > 200 ? traffic.messages.sent / 200 : 0;
  Json points = Json::array();
  std::uint64_t seen = 0;
  std::uint64_t plotted = 0;
  for (std::size_t i = 0, last = 0; i < latency.counts.size(); ++i) {
    if (latency.counts[i] == 0) continue;
    if (seen == 0) points.push_back({thousandths(latency.value_at(i)), 0});
    seen += latency.counts[i];
    if (seen - plotted <= least_step && i - last < 16 && seen < latency.total) continue;
    points.push_back({thousandths(latency.value_at(last = i)),
                      thousandths(100 * ratio(plotted = seen, traffic.messages.sent))});
  }
  return points;
}

/// A point's height, and its value as the tables write it.
Json reading(std::optional<double> height, const std::string& text) {
  return {{"y", height ? Json(thousandths(*height)) : Json()}, {"text", text}};
}

Json share_reading(const Cell& cell, std::size_t deadline) {
  const Traffic& all = cell.tally.all;
  if (all.messages.sent == 0) return reading({}, "-");
  const Within& within = all.within[deadline];
  Json point =
      reading(100 * ratio(within.count, all.messages.sent), share_with_interval({&cell}, within));
  if (const auto interval = interval_of({&cell}, within))
    point["whisker"] = {thousandths(100 * interval->low), thousandths(100 * interval->high)};
  return point;
}

/// One chart over the sweep.
struct SweepChart {
  std::string title;
  std::string axis;
  bool is_share = false;
  std::function<Json(const Cell&)> read;
};

SweepChart chart_of(const Metric& metric, const Result& result) {
  const bool is_share = metric.unit == Metric::Unit::share;
  const char* unit = metric.unit == Metric::Unit::milliseconds ? "ms; " : "";
  return {capitalised(metric.name()),
          fmt::format("{}{} is better", is_share ? "%; " : unit,
                      metric.more_is_better ? "higher" : "lower"),
          is_share && metric.more_is_better, [=, &result](const Cell& cell) {
            const Series series = metric.path == result.rank_by
                                      ? metric.series(cell, result.deadlines)
                                      : Series{metric.of(cell, result.deadlines)};
            if (!series.value) return reading({}, "-");
            const double scale = is_share ? 100 : 1;
            Json point = reading(scale * *series.value, metric.text(series.value));
            if (const auto margin = series.moments.margin()) {
              point["whisker"] = {
                  thousandths(scale * std::max(0.0, *series.value - *margin)),
                  thousandths(scale * std::min(*series.value + *margin, is_share ? 1 : HUGE_VAL))};
            }
            return point;
          }};
}

std::vector<SweepChart> figures_of(const Result& result) {
  constexpr const char* of_sent = "% of messages sent";
  std::vector<SweepChart> figures;
  if (const auto metric = Metric::named(result.rank_by))
    figures.push_back(chart_of(*metric, result));
  for (const ProgramFigure& each : result.cells.empty()
                                       ? std::vector<ProgramFigure>()
                                       : Part{result.cells.data()}.program_figures()) {
    const auto metric = Metric::named(each.path);
    const bool is_main = each.is_gated && (each.path.ends_with(".mean") ||
                                           each.path == "wire.down.silences.longest_ms");
    if (metric && is_main && metric->path != result.rank_by)
      figures.push_back(chart_of(*metric, result));
  }
  for (std::size_t i = 0; result.shows_messages() && i < result.deadlines.size(); ++i) {
    figures.push_back({"Within " + result.deadlines[i].label, of_sent, true,
                       [i](const Cell& cell) { return share_reading(cell, i); }});
  }
  figures.push_back({"Bandwidth", "kbit/s for one client", false, [](const Cell& cell) {
                       return reading(cell.kbit_per_second(),
                                      fmt::format("{:.1f} kbit/s", cell.kbit_per_second()));
                     }});
  return figures;
}

Json slices_of(const Cell& cell) {
  const double seconds = static_cast<double>(cell.duration_ns) / 1e9 / Slice::count;
  Json slices = Json::array();
  for (const Slice& slice : cell.tally.slices) {
    slices.push_back(
        {{"latency", slice.delivered == 0
                         ? Json()
                         : Json(thousandths(ratio(slice.latency_us, slice.delivered) / 1e3))},
         {"queue", thousandths(ratio(slice.backlog, cell.tally.runs * cell.clients))},
         {"egress", thousandths(ratio(slice.server_bytes, cell.tally.runs) * 8 / 1e3 / seconds)}});
  }
  return slices;
}

/// For each group, the percentage in time of what it created in each slice.
Json groups_of(const Cell& cell) {
  Json groups = Json::array();
  for (std::size_t i = 0; i < cell.tally.groups.size(); ++i) {
    const auto& slices = cell.tally.groups[i].slices;
    if (!slices) continue;
    Json shares = Json::array();
    for (const auto& [sent, in_time] : *slices)
      shares.push_back(sent == 0 ? Json() : Json(thousandths(100 * ratio(in_time, sent))));
    groups.push_back({{"name", cell.group_names[i]}, {"in_time", shares}});
  }
  return groups;
}

/// How many there are of each depth, in a minute for one peer.
Json rollbacks_of(const Cell& cell) {
  const std::optional<GameTally> game = cell.tally.game();
  if (!game || !game->rollback) return {};
  Json by_depth = Json::array();
  for (const std::uint64_t count : game->rollback->by_depth)
    by_depth.push_back(thousandths(30e6 * ratio(count, game->client_us)));
  return {{"byDepth", by_depth}, {"inputDelay", game->rollback->input_delay}};
}

Json chart_data_of(const Cell& cell, const std::vector<SweepChart>& figures) {
  const Histogram& latency = cell.tally.all.latency;
  Json data{
      {"transport", cell.transport},
      {"sweep", Json::array()},
      {"point", cell.point()},
      {"disqualified", !flaws_of(cell).empty()},
      {"untested", !cell.untested.empty()},
      {"figures", Json::array()},
      {"p99", reading(latency.total == 0 ? std::nullopt : std::optional(latency.quantile(0.99)),
                      quantile_text(latency, 0.99) + " ms")},
      {"distribution", distribution_of(cell.tally.all)},
      {"seconds", static_cast<double>(cell.duration_ns) / 1e9},
      {"slices", slices_of(cell)},
      {"groups", groups_of(cell)},
      {"rollbacks", rollbacks_of(cell)},
      {"marks", cell.marks}};
  for (const Setting& setting : cell.sweep)
    data["sweep"].push_back({{"key", setting.key}, {"text", setting.text()}});
  for (const SweepChart& figure : figures) data["figures"].push_back(figure.read(cell));
  return data;
}

}  // namespace

std::string chart_data(const Result& result) {
  const std::vector<SweepChart> figures = figures_of(result);
  const bool has_flow_deadlines = !result.cells.empty() && result.cells[0].tally.all.on_time;
  Json data{{"deadlines", result.deadlines},
            {"inTime", has_flow_deadlines ? "on time" : "within " + result.deadlines.back().label},
            {"isRanked", Metric::named(result.rank_by).has_value()},
            {"showsMessages", result.shows_messages()},
            {"hasPrograms", !result.cells.empty() && result.cells[0].tally.programs},
            {"figures", Json::array()},
            {"cells", Json::array()},
            {"ladder", result.ladder},
            {"beyondLadder", result.beyond_ladder}};
  for (const SweepChart& figure : figures)
    data["figures"].push_back(
        {{"title", figure.title}, {"axis", figure.axis}, {"isShare", figure.is_share}});
  data["plots"] = Json::array();
  for (const Section& section : result.sections) data["plots"].push_back(section.plots);
  if (!result.ladder.empty() && !result.cells.empty() &&
      !result.cells[0].tally.violations.empty()) {
    const Violation& first = result.cells[0].tally.violations[0];
    data["broken"] = {{"ns", first.time_ns}, {"property", first.property}};
  }
  for (const Cell& cell : result.cells) data["cells"].push_back(chart_data_of(cell, figures));
  std::string text;
  for (const char each : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += each == '<' ? "\\u003c" : std::string(1, each);
  }
  return text;
}

}  // namespace squall::reports
