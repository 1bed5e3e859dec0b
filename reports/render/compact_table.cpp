#include "squall/reports/render/compact_table.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/render/brief.hpp"
#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/json.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/highlights.hpp"

namespace squall::reports {
namespace {

/// The stream of state that freezes most, if there is one.
std::string stream_of(const Cell& cell, const std::vector<Deadline>& deadlines) {
  std::string chosen;
  std::optional<double> most;
  for (const Part& part : Part::within(cell)) {
    if (part.kind != Part::Kind::flow || !part.is_stream()) continue;
    const std::string path = part.path() + "freezes.per_minute";
    if (const auto freezes = Metric{path}.of(cell, deadlines); freezes > most)
      std::tie(most, chosen) = std::pair(freezes, path);
  }
  return chosen;
}

/// Those that decide, and then others that say what it is like to play.
std::vector<Metric> main_figures(const Result& result) {
  constexpr std::size_t most = 5;
  const Cell& cell = result.cells.back();
  std::vector<Metric> metrics = deciding_figures(result);
  if (metrics.size() > 2) metrics = {metrics.front(), metrics.back()};
  std::vector<std::string> paths;
  for (const GameFigure& figure : Part{&cell}.game_figures()) {
    if (figure.heading != nullptr) paths.push_back("game." + figure.path);
  }
  if (paths.empty() && result.shows_messages()) {
    paths = {"within." + result.deadlines.back().label + ".share",
             cell.tally.all.round_trip.total > 0 ? "round_trip_ms.p50" : "latency_ms.p50",
             "latency_ms.p99", stream_of(cell, result.deadlines)};
  }
  for (const ProgramFigure& each : Part{&cell}.program_figures()) {
    if (each.is_gated && each.path.ends_with(".mean")) paths.insert(paths.begin(), each.path);
  }
  for (const std::string& path : paths) {
    const auto metric = Metric::named(path);
    if (metric && metrics.size() < most &&
        std::ranges::count(metrics, metric->heading(), &Metric::heading) == 0)
      metrics.push_back(*metric);
  }
  metrics.push_back(Metric::named("wire.kbit_per_second").value_or(Metric()));
  return metrics;
}

class CompactTable {
 public:
  explicit CompactTable(const Result& result) : result_(result), metrics_(main_figures(result)) {
    for (const Cell& cell : result.cells) {
      if (std::ranges::count(points_, cell.sweep) == 0) points_.push_back(cell.sweep);
    }
  }

  std::pair<std::vector<Table>, std::string> make() {
    // A row's whole name is worth more than the last figure before the bandwidth.
    while (points_.size() == 1 && metrics_.size() > 3 && in_parts(down_the_page()).size() > 1)
      metrics_.erase(metrics_.end() - 2);
    std::vector<Table> tables =
        points_.size() == 1 ? std::vector{down_the_page()} : in_parts(across_the_page());
    std::string legend;
    for (const auto& [sign, meaning] : signs_)
      legend += fmt::format("{}{} {}", legend.empty() ? "" : "; ", sign, meaning);
    return {std::move(tables), legend};
  }

 private:
  std::string value_of(const Cell& cell, const Metric& metric, const std::string& owner = "") {
    const auto [figures, is_new] = described_.try_emplace(&cell);
    if (is_new) figures->second = describe(cell, result_.deadlines);
    const Json* found =
        find_metric(figures->second,
                    owner.empty() ? metric.path : owner + metric.path.substr(metric.owner.size()));
    if (found == nullptr && owner.starts_with("groups."))
      found = find_metric(figures->second, owner + metric.path);
    if (found == nullptr || found->is_null()) return "-";
    const std::string text = metric.in_words(found->get<double>());
    // Its heading has the unit.
    return text.ends_with(" kbit/s") ? text.substr(0, text.find(' ')) : text;
  }

  std::string sign_of(const Cell& cell) {
    const auto note = [&](const char* sign, const char* meaning) {
      return signs_.emplace(sign, meaning).first->first;
    };
    if (cell.failed()) return note("!", "failed");
    if (!flaws_of(cell).empty()) return note("*", "disqualified");
    return cell.untested.empty() ? "" : note("?", "untested");
  }

  /// A lone cell has rows for its flows or groups too.
  Table down_the_page() {
    Table table{"", {{""}}};
    for (const Metric& metric : metrics_) table.columns.push_back({metric.heading(), true});
    const auto add_row = [&](const Cell& cell, const std::string& name, const Part& part) {
      std::vector<std::string>& row = table.rows.emplace_back(std::vector{name});
      for (const Metric& metric : metrics_) {
        const bool says_nothing = part.kind == Part::Kind::flow && !part.is_stream() &&
                                  metric.path.find("freezes.") != std::string::npos;
        row.push_back(says_nothing ? "-" : value_of(cell, metric, part.path()));
      }
    };
    for (const Cell& cell : result_.cells) {
      add_row(cell, cell.transport + sign_of(cell), {&cell});
      for (const Part& part : Part::within(cell)) {
        const bool is_of_game = cell.tally.groups.at(0).game && part.kind == Part::Kind::flow;
        if (result_.cells.size() == 1 && !part.is_whole() && !is_of_game)
          add_row(cell, "  " + part.name(), part);
      }
    }
    if (const Metric& first = metrics_.front(); !result_.rank_by.empty())
      table.title = fmt::format("By the {} ({})", first.name(), first.path);
    return table;
  }

  /// The last key that varies goes across. One line of cells has a row for each figure.
  Table across_the_page() {
    std::size_t key = points_[0].size() - 1;
    while (points_[0][key] == points_[1][key]) --key;
    std::vector<Setting> steps;
    std::vector<std::pair<std::string, Cells>> lines;
    for (const Cell& cell : result_.cells) {
      if (std::ranges::count(steps, cell.sweep[key]) == 0) steps.push_back(cell.sweep[key]);
      std::string name = cell.transport;
      for (std::size_t other = 0; other < key; ++other) {
        if (points_.front()[other] != points_.back()[other])
          name += ", " + cell.sweep[other].brief();
      }
      auto line = std::ranges::find(lines, name, &std::pair<std::string, Cells>::first);
      (line == lines.end() ? lines.emplace_back(name, Cells()) : *line).second.push_back(&cell);
    }
    Table table{"", {{steps[0].key}}};
    for (const Setting& step : steps) table.columns.push_back({step.brief(), true});
    const auto add_row = [&](const std::string& name, const Cells& cells, const auto& text_of) {
      std::vector<std::string>& row = table.rows.emplace_back(steps.size() + 1, "-");
      row[0] = name;
      for (const Cell* cell : cells)
        row[1 + static_cast<std::size_t>(std::ranges::find(steps, cell->sweep[key]) -
                                         steps.begin())] = text_of(*cell);
    };
    if (lines.size() == 1) {
      for (const Metric& metric : metrics_)
        add_row(metric.heading(), lines[0].second, [&](const Cell& cell) {
          return value_of(cell, metric) + (&metric == metrics_.data() ? sign_of(cell) : "");
        });
      return table;
    }
    const Metric& first = metrics_[0];
    const bool has_two =
        result_.rank_by.empty() && result_.deadlines.size() > 1 && first.is_share_in_time();
    table.title = has_two ? fmt::format("{} / {}", capitalised(first.name()), metrics_[1].heading())
                          : fmt::format("{} ({})", capitalised(first.name()), first.path);
    table.columns.push_back({"kbit/s", true});
    for (const auto& [name, cells] : lines) {
      add_row(name, cells, [&](const Cell& cell) {
        std::string text = value_of(cell, first);
        if (has_two && text.ends_with('%'))
          text.replace(text.size() - 1, 1, " / " + value_of(cell, metrics_[1]));
        return text + sign_of(cell);
      });
      const auto [least, most] = std::ranges::minmax(cells, {}, &Cell::kbit_per_second);
      const std::string low = fmt::format("{:.0f}", least->kbit_per_second());
      const std::string high = fmt::format("{:.0f}", most->kbit_per_second());
      table.rows.back().push_back(low == high ? low : fmt::format("{}-{}", low, high));
    }
    return table;
  }

  /// Each has the names of the rows again.
  static std::vector<Table> in_parts(const Table& whole) {
    constexpr std::size_t most_parts = 3;
    constexpr std::size_t gutter = 2;
    const auto width = [&](std::size_t column) {
      std::size_t widest = width_of(whole.columns[column].heading);
      for (const auto& row : whole.rows) widest = std::max(widest, width_of(row[column]));
      return widest + gutter;
    };
    std::vector<Table> parts;
    const auto copy = [&](std::size_t column) {
      parts.back().columns.push_back(whole.columns[column]);
      parts.back().rows.resize(whole.rows.size());
      for (std::size_t row = 0; row < whole.rows.size(); ++row)
        parts.back().rows[row].push_back(whole.rows[row][column]);
      return width(column);
    };
    for (std::size_t column = 1, used = 0; column < whole.columns.size(); used += copy(column++)) {
      if (!parts.empty() && used + width(column) <= terminal_width + gutter) continue;
      if (parts.size() == most_parts) {
        parts[0].title +=
            fmt::format(" (without the last {} columns)", whole.columns.size() - column);
        break;
      }
      parts.push_back({parts.empty() ? whole.title : ""});
      used = copy(0);
    }
    return parts;
  }

  const Result& result_;
  std::vector<Metric> metrics_;
  std::vector<std::vector<Setting>> points_;
  std::map<const Cell*, Json> described_;
  std::map<std::string, std::string> signs_;
};

}  // namespace

std::pair<std::vector<Table>, std::string> compact_table(const Result& result) {
  return CompactTable(result).make();
}

}  // namespace squall::reports
