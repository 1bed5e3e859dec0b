#include <fmt/format.h>

#include <algorithm>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/logs/column_roles.hpp"
#include "squall/sim/logs/hosts.hpp"
#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/numbered_probes.hpp"
#include "squall/sim/logs/stamps.hpp"

namespace squall::sim {
namespace {

std::optional<bool> truth_in(const std::optional<LogColumn>& column, const TableRow& cells) {
  const std::string word = column ? lowercase(column->cell_in(cells)) : "";
  if (is_one_of(word, {"1", "true", "yes"})) return true;
  return is_one_of(word, {"0", "false", "no"}) ? std::optional(false) : std::nullopt;
}

std::size_t decimals_in(std::string_view cell) {
  const std::size_t point = cell.find_first_of(".,");
  return point == std::string_view::npos ? 0 : cell.size() - point - 1;
}

std::string unit_name(Duration unit) { return spell(unit).substr(1); }

/// Rows that are written as replies arrive are a little out of order. A long way back is a new run.
void gather_unnumbered_probes(ProbeLog& log, const std::vector<LogEntry>& entries) {
  log.runs.emplace_back();
  Time latest = Time::min();
  for (const LogEntry& entry : entries) {
    const Probe& probe = entry.probe;
    const bool goes_back = probe.sent < latest;
    const Duration wait = probe.is_lost() ? 30s : probe.round_trip;
    if (entry.kind == LogEntry::Kind::header ||
        (goes_back && (latest - probe.sent > shortest_pause + wait ||
                       probe.sent == log.runs.back().front().sent))) {
      log.runs.emplace_back();
      latest = Time::min();
    } else if (goes_back && !probe.is_lost()) {
      ++log.out_of_order;
    }
    if (entry.kind == LogEntry::Kind::header) continue;
    log.runs.back().push_back(probe);
    latest = std::max(latest, probe.sent);
  }
  for (std::vector<Probe>& run : log.runs) std::ranges::stable_sort(run, {}, &Probe::sent);
}

class ColumnReader {
 public:
  ColumnReader(const LogTable& table, const LogOptions& options)
      : table_(table), options_(options), roles_(find_column_roles(table, options)) {}

  ProbeLog read() {
    if (table_.has_doubtful_commas() && table_.names().empty())
      log_.remarks.emplace_back(
          "The commas are read as decimal commas; if they part two columns, add --rtt-column 2.");
    read_rows();
    const auto sent = [](const LogEntry& entry) { return entry.probe.sent; };
    if (!rows_.empty() && sent(rows_.front()) > sent(rows_.back()) &&
        std::ranges::is_sorted(rows_, std::greater(), sent))
      std::ranges::reverse(rows_);
    judge_round_trips();
    log_.records_loss = roles_.sequence || roles_.lost || roles_.answered || has_losses_;
    if (roles_.sequence)
      gather_numbered_probes(log_, rows_, std::nullopt);
    else
      gather_unnumbered_probes(log_, rows_);
    settle_send_times(log_, options_);
    note_columns();
    return std::move(log_);
  }

 private:
  void read_rows() {
    LogHosts hosts;
    const auto host_of = [&](const TableRow& cells) {
      return LogHost{roles_.host ? roles_.host->cell_in(cells) : ""};
    };
    if (roles_.host) {
      table_.each_row([&](const TableRow& cells, const LogLine& line) {
        if (!is_one_of(host_of(cells).name, {"", "*", "-"}) && !line.may_be_cut)
          hosts.add(host_of(cells));
      });
    }
    const std::vector<bool> chosen = hosts.choose(options_, log_.source);
    table_.each_row([&](const TableRow& cells, const LogLine& line) {
      require_room_for(rows_.size() + 1);
      if (cells.empty()) {
        rows_.push_back({LogEntry::Kind::header});
      } else if (roles_.time && std::ranges::all_of(cells, &std::string_view::empty)) {
        return;  // A spreadsheet's blank row.
      } else if (line.may_be_cut && is_cut(cells)) {
        log_.remarks.emplace_back("The last line looks cut short, and is left out.");
      } else if (hosts.size() > 1 && !hosts.has(host_of(cells))) {
        refuse_cell(line.number, line.text, "does not say which host it is about");
      } else if (hosts.size() < 2 || chosen[hosts.add(host_of(cells))]) {
        rows_.push_back({LogEntry::Kind::probe,
                         number_in(cells, line),
                         {time_in(cells, line), round_trip_in(cells, line)}});
        has_losses_ = has_losses_ || rows_.back().probe.is_lost();
        if (rows_.back().probe.is_lost()) return;
        fewest_decimals_ =
            std::min(fewest_decimals_, decimals_in(roles_.round_trip.cell_in(cells)));
        least_ = std::min(least_, rows_.back().probe.round_trip);
      }
    });
  }

  /// Many whole files have no final newline, so it takes more than that.
  [[nodiscard]] bool is_cut(const TableRow& cells) const {
    const std::size_t reach = roles_.round_trip.place + 1;
    if (rows_.empty() || cells.size() > reach) return false;
    if (cells.size() < table_.width()) return true;
    const auto number = number_in_cell(cells.back(), roles_.round_trip.decimal_mark);
    if (!number) return cells.back().empty() || has_digit(cells.back());
    if (number->value < 0 || number->unit || least_ == never) return false;
    return (rows_.size() >= 10 && decimals_in(cells.back()) < fewest_decimals_) ||
           round_trip_of(2 * number->value, roles_.round_trip.unit.value_or(1ms)) < least_;
  }

  static CellNumber number_of(const LogColumn& column, const TableRow& cells, const LogLine& line) {
    const std::string_view cell = column.cell_in(cells);
    if (column.decimal_mark == 0 && grouping_mark(cell) != 0)
      refuse_cell(
          line.number, cell,
          "may have decimals or thousands; save the numbers with no mark between thousands");
    const auto number = number_in_cell(cell, column.decimal_mark);
    if (!number)
      refuse_cell(line.number, cell, fmt::format("in column {} is not a number", column.label()));
    return {number->value, number->unit ? number->unit : column.unit};
  }

  Time time_in(const TableRow& cells, const LogLine& line) {
    if (!roles_.time) return unstamped;
    std::string_view cell = roles_.time->cell_in(cells);
    auto time = stamps_.take_clock_time(cell);
    if (!time && roles_.time->values != LogColumn::Values::clock) {
      const auto [value, unit] = number_of(*roles_.time, cells, line);
      time = duration_of(value, unit.value_or(1s));
    }
    if (!time) refuse_cell(line.number, cell, "is not a time");
    return *time;
  }

  /// A cell with no digits, such as "timeout" or "NaN", or a negative one, marks a loss.
  Duration round_trip_in(const TableRow& cells, const LogLine& line) {
    const std::string_view cell = roles_.round_trip.cell_in(cells);
    if (!has_digit(cell) || truth_in(roles_.lost, cells) == true ||
        truth_in(roles_.answered, cells) == false ||
        std::ranges::any_of(roles_.statuses, [&](const LogColumn& status) {
          return tells_of_loss(status.cell_in(cells));
        }))
      return never;
    if (is_one_of(cell, {"<1", "<1ms", "<1 ms"})) return 0s;
    const auto [value, unit] = number_of(roles_.round_trip, cells, line);
    if (value < 0) return never;
    if (value > 0) check_statuses(cells, line);
    const auto round_trip = round_trip_of(value, unit.value_or(1ms));
    if (!round_trip)
      refuse_cell(line.number, cell,
                  "is a round trip of over a day; check --rtt-column and --rtt-unit");
    return *round_trip;
  }

  /// Whatever word stands for success, there can be only one.
  void check_statuses(const TableRow& cells, const LogLine& line) {
    for (const LogColumn& column : roles_.statuses) {
      const std::string_view status = column.cell_in(cells);
      if (status.empty()) continue;
      const std::string_view usual = successes_.try_emplace(column.place, status).first->second;
      if (status == usual || folded(status) == folded(usual)) continue;
      refuse_cell(line.number, status,
                  fmt::format("in column {} has a number beside it, as \"{}\" has, so it is not "
                              "known which probes were answered, or whether column {} "
                              "holds round trips at all. If it does, leave those of the lost "
                              "probes empty, or remove column {}",
                              column.label(), quotable(usual), roles_.round_trip.label(),
                              column.place + 1));
    }
  }

  void judge_round_trips() {
    std::vector<Duration> answers;
    for (const LogEntry& row : rows_)
      if (row.probe.round_trip > 0s && !row.probe.is_lost())
        answers.push_back(row.probe.round_trip);
    if (answers.empty()) return;
    std::ranges::sort(answers);
    if (!roles_.round_trip.unit) {
      const double median = static_cast<double>(answers[answers.size() / 2].count()) / 1e6;
      if ((answers[0] < 1ms && median < 5) || answers[0] >= 100ms) {
        throw BadInput(fmt::format(
            "the round trips in column {} have no unit, and are around {:g}; add --rtt-unit with "
            "{}",
            roles_.round_trip.label(), median, median < 5 ? "s or ms" : "ms, us or ns"));
      }
      log_.remarks.push_back(fmt::format(
          "The round trips have no unit. They are read as milliseconds, since around {:g} "
          "no other unit is credible; --rtt-unit overrules that.",
          median));
    }
    // Some scripts write 0 for no answer. It is a round trip only where others come near it.
    if (least_ > 0s || answers[0] <= 2ms) return;
    std::size_t zeros = 0;
    for (LogEntry& row : rows_) {
      if (row.probe.round_trip > 0s) continue;
      row.probe.round_trip = never;
      ++zeros;
    }
    has_losses_ = true;
    log_.remarks.push_back(
        fmt::format("Counted as lost: {} with a round trip of 0.", count_of(zeros, "row")));
  }

  void note_columns() {
    LogSource& source = log_.source;
    source.unit = unit_name(roles_.round_trip.unit.value_or(1ms));
    source.flags.insert({"--rtt-column", "--rtt-unit", "--time-column"});
    source.columns = {{"round trip", roles_.round_trip.label()}};
    if (roles_.time) source.columns.emplace_back("time", roles_.time->label());
    if (roles_.time && roles_.time->values != LogColumn::Values::clock) {
      source.columns.back().second += " in " + unit_name(roles_.time->unit.value_or(1s));
      source.flags.insert("--time-unit");
    }
    for (const auto& [role, column] : {std::pair{"sequence", &roles_.sequence},
                                       {"host", &roles_.host},
                                       {"lost", &roles_.lost},
                                       {"answered", &roles_.answered}})
      if (column->has_value()) source.columns.emplace_back(role, column->value().label());
    for (const LogColumn& column : roles_.statuses)
      source.columns.emplace_back("status", column.label());
  }

  [[nodiscard]] std::int64_t number_in(const TableRow& cells, const LogLine& line) const {
    if (!roles_.sequence) return 0;
    // No reply gave it.
    if (!has_digit(roles_.sequence->cell_in(cells)) && !rows_.empty())
      return rows_.back().number + 1;
    return static_cast<std::int64_t>(
        std::clamp(number_of(*roles_.sequence, cells, line).value, 0.0, 1e15));
  }

  const LogTable& table_;
  const LogOptions& options_;
  ColumnRoles roles_;
  StampReader stamps_;
  std::vector<LogEntry> rows_;
  std::map<std::size_t, std::string_view> successes_;  ///< By the place of a status.
  std::size_t fewest_decimals_ = SIZE_MAX;
  Duration least_ = never;
  bool has_losses_ = false;
  ProbeLog log_{.format = "columns"};
};

ProbeLog read_columns(std::string_view text, const LogOptions& options) {
  const auto table = LogTable::find(text, options.time_column || options.round_trip_column == "2");
  if (!table) throw BadInput("starts with columns of numbers, but goes on with something else");
  return ColumnReader(*table, options).read();
}

}  // namespace

const LogFormat columns_format{
    "columns of numbers, such as a latency log",
    [](std::string_view start) { return LogTable::find(start, false).has_value(); }, read_columns};

}  // namespace squall::sim
