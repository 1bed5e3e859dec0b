#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/logs/column_roles.hpp"
#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/numbered_probes.hpp"
#include "squall/sim/logs/stamps.hpp"
#include "squall/sim/logs/targets.hpp"

namespace squall::sim {
namespace {

struct ProbeRow {
  [[nodiscard]] bool is_lost() const { return round_trip < 0; }

  Time sent = unstamped;
  double round_trip = -1;  ///< In the column's unit, which only all of its values may settle.
  std::int64_t number = 0;
  std::size_t line = 0;
  bool follows_header = false;
};

std::string_view cell_at(const TableRow& cells, std::optional<std::size_t> place) {
  return place && *place < cells.size() ? cells[*place] : "";
}

std::optional<bool> truth_in_cell(std::string_view cell) {
  const std::string word = lowercase(cell);
  if (word == "1" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "false" || word == "no") return false;
  return std::nullopt;
}

std::size_t decimals_in(std::string_view cell) {
  const std::size_t point = cell.find_first_of(".,");
  return point == std::string_view::npos ? 0 : cell.size() - point - 1;
}

/// As milliseconds only if they can be neither seconds nor microseconds.
Duration evident_unit(const std::vector<ProbeRow>& rows, std::size_t column, ProbeLog& log) {
  std::vector<double> values;
  for (const ProbeRow& row : rows)
    if (row.round_trip > 0) values.push_back(row.round_trip);
  if (values.empty()) return 1ms;
  const auto median = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, median);
  const double fastest = std::ranges::min(values);
  const bool has_fractions =
      std::ranges::any_of(values, [](double v) { return v != std::floor(v); });
  const bool too_slow_for_seconds = fastest >= 1 || *median >= 5;
  const bool too_fast_for_microseconds = fastest < (has_fractions ? 1000 : 100);
  if (!too_slow_for_seconds || !too_fast_for_microseconds) {
    throw BadInput(fmt::format(
        "the round trips in column {} have no unit, and are around {:g}; add {}", column + 1,
        *median,
        too_slow_for_seconds ? "--rtt-unit ms, us or ns" : "--rtt-unit s or --rtt-unit ms"));
  }
  log.remarks.push_back(
      fmt::format("The round trips have no unit. They are read as milliseconds, since around {:g} "
                  "no other unit is credible; --rtt-unit overrules that.",
                  *median));
  return 1ms;
}

/// Some scripts write 0 for no answer. It is a round trip only where others come near it.
void count_zeros_as_lost(std::vector<ProbeRow>& rows, Duration unit, ProbeLog& log) {
  const auto is_zero = [](const ProbeRow& row) { return row.round_trip == 0; };
  const auto is_slow = [&](const ProbeRow& row) {
    return round_trip_of(row.round_trip, unit) > 2ms;
  };
  const auto zeros = static_cast<std::size_t>(std::ranges::count_if(rows, is_zero));
  if (zeros == 0 || std::ranges::none_of(rows, is_slow) ||
      std::ranges::any_of(rows,
                          [&](const ProbeRow& row) { return row.round_trip > 0 && !is_slow(row); }))
    return;
  for (ProbeRow& row : rows)
    if (is_zero(row)) row.round_trip = -1;
  log.remarks.push_back(
      fmt::format("Counted as lost: {} with a round trip of 0.", count_of(zeros, "row")));
}

void reverse_if_newest_first(std::vector<ProbeRow>& rows) {
  if (!rows.empty() && rows.front().sent > rows.back().sent &&
      std::ranges::is_sorted(rows, std::greater(), &ProbeRow::sent))
    std::ranges::reverse(rows);
}

void put_in_sending_order(std::vector<Probe>& run) {
  if (std::ranges::is_sorted(run, {}, &Probe::sent)) return;
  std::vector<std::tuple<Time, std::size_t, Duration>> order;  // The place keeps ties as they are.
  order.reserve(run.size());
  for (const Probe& probe : run) order.emplace_back(probe.sent, order.size(), probe.round_trip);
  std::ranges::sort(order);
  run.clear();
  for (const auto& [sent, place, round_trip] : order) run.push_back({sent, round_trip});
}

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
  std::ranges::for_each(log.runs, put_in_sending_order);
}

class ColumnReader {
 public:
  ColumnReader(const LogTable& table, const LogOptions& options)
      : table_(table), options_(options), roles_(find_column_roles(table, options)) {}

  ProbeLog read() {
    if (table_.has_doubtful_commas() && table_.names().empty()) {
      log_.remarks.emplace_back(
          "The commas are read as decimal commas; if they part two columns, add --rtt-column 2.");
    }
    read_rows();
    reverse_if_newest_first(rows_);
    const Duration unit = roles_.round_trip_unit ? *roles_.round_trip_unit
                                                 : evident_unit(rows_, roles_.round_trip, log_);
    count_zeros_as_lost(rows_, unit, log_);
    log_.records_loss = roles_.sequence || roles_.lost || roles_.answered ||
                        std::ranges::any_of(rows_, &ProbeRow::is_lost);
    if (roles_.sequence)
      gather_numbered_probes(log_, entries(unit), std::nullopt);
    else
      gather_unnumbered_probes(log_, entries(unit));
    settle_send_times(log_, {.given = options_.interval});
    return std::move(log_);
  }

 private:
  std::optional<std::string> choose_target() {
    if (!roles_.target) return std::nullopt;
    Targets targets;
    table_.each_row([&](const TableRow& cells, const LogLine& /*line*/) {
      const auto round_trip = number_in_cell(cell_at(cells, roles_.round_trip));
      if (!cells.empty())
        targets.count(cell_at(cells, roles_.target), round_trip && round_trip->value >= 0 ? 1 : 0);
    });
    return targets.choose(options_.target, log_);
  }

  void read_rows() {
    const auto target = choose_target();
    bool follows_header = false;
    table_.each_row([&](const TableRow& cells, const LogLine& line) {
      if (cells.empty()) {
        follows_header = true;
      } else if (roles_.time && std::ranges::all_of(cells, &std::string_view::empty)) {
        return;  // A spreadsheet's blank row.
      } else if (line.may_be_cut && is_cut(cells)) {
        log_.remarks.emplace_back("The last line looks cut short, and is left out.");
      } else if (!target || cell_at(cells, roles_.target) == *target) {
        require_room_for(rows_.size() + 1);
        rows_.push_back({time_in(cells, line), round_trip_in(cells, line), number_in(cells, line),
                         line.number, std::exchange(follows_header, false)});
        if (!rows_.back().is_lost())
          fewest_decimals_ =
              std::min(fewest_decimals_, decimals_in(cell_at(cells, roles_.round_trip)));
      }
    });
  }

  /// Many whole files have no final newline, so it takes more than that.
  [[nodiscard]] bool is_cut(const TableRow& cells) const {
    if (rows_.empty()) return false;
    if (cells.size() != roles_.round_trip + 1 || cells.size() < table_.width())
      return cells.size() <= roles_.round_trip + 1 && cells.size() < table_.width();
    const auto number = number_in_cell(cells.back());
    if (!number) return cells.back().empty() || has_digit(cells.back());
    if (number->value < 0 || number->unit || fewest_decimals_ == SIZE_MAX) return false;
    return (rows_.size() >= 10 && decimals_in(cells.back()) < fewest_decimals_) ||
           std::ranges::all_of(rows_, [&](const ProbeRow& row) {
             return row.is_lost() || row.round_trip > 2 * number->value;
           });
  }

  [[noreturn]] static void refuse(const LogLine& line, std::string_view cell,
                                  std::string_view wanted) {
    throw BadInput(fmt::format("line {}: \"{}\" is not {}", line.number, quotable(cell), wanted));
  }

  Time time_in(const TableRow& cells, const LogLine& line) {
    if (!roles_.time) return unstamped;
    std::string_view cell = cell_at(cells, roles_.time);
    const auto number = roles_.time_unit ? number_in_cell(cell) : std::nullopt;
    const auto time =
        number ? duration_of(number->value, number->unit.value_or(roles_.time_unit.value_or(1s)))
               : stamps_.take_clock_time(cell);
    if (!time) refuse(line, cell, "a time");
    return *time;
  }

  /// A cell with no digits, such as "timeout" or "NaN", or a negative one, marks a loss.
  [[nodiscard]] double round_trip_in(const TableRow& cells, const LogLine& line) const {
    if (roles_.lost && truth_in_cell(cell_at(cells, roles_.lost)) == true) return -1;
    if (roles_.answered && truth_in_cell(cell_at(cells, roles_.answered)) == false) return -1;
    const std::string_view cell = cell_at(cells, roles_.round_trip);
    if (!has_digit(cell)) return -1;
    if (cell == "<1" || cell == "<1ms" || cell == "<1 ms") return 0;
    const auto number = number_in_cell(cell);
    if (!number) refuse(line, cell, "a round trip");
    if (!number->unit || !roles_.round_trip_unit) return number->value;
    return number->value * static_cast<double>(number->unit->count()) /
           static_cast<double>(roles_.round_trip_unit->count());
  }

  [[nodiscard]] std::int64_t number_in(const TableRow& cells, const LogLine& line) const {
    if (!roles_.sequence) return 0;
    const std::string_view cell = cell_at(cells, roles_.sequence);
    if (!has_digit(cell) && !rows_.empty()) return rows_.back().number + 1;  // No reply gave it.
    const auto number = number_in_cell(cell);
    if (!number || number->value < 0 || number->value > 1e15)
      refuse(line, cell, "a sequence number");
    return static_cast<std::int64_t>(number->value);
  }

  [[nodiscard]] std::vector<LogEntry> entries(Duration unit) const {
    std::vector<LogEntry> all;
    all.reserve(rows_.size());
    for (const ProbeRow& row : rows_) {
      const auto round_trip = row.is_lost() ? never : round_trip_of(row.round_trip, unit);
      if (!round_trip)
        throw BadInput(fmt::format(
            "line {}: the round trip is over a day; check --rtt-column and --rtt-unit", row.line));
      if (row.follows_header) all.push_back({LogEntry::Kind::header});
      all.push_back({LogEntry::Kind::probe, row.number, {row.sent, *round_trip}});
    }
    return all;
  }

  const LogTable& table_;
  const LogOptions& options_;
  ColumnRoles roles_;
  StampReader stamps_;
  std::vector<ProbeRow> rows_;
  std::size_t fewest_decimals_ = SIZE_MAX;
  ProbeLog log_{.format = "columns", .runs = {}};
};

}  // namespace

bool is_columns(std::string_view start) { return LogTable::find(start, false).has_value(); }

ProbeLog read_columns(std::string_view text, const LogOptions& options) {
  const auto table = LogTable::find(text, options.time_column || options.round_trip_column == "2");
  if (!table) throw BadInput("starts with columns of numbers, but goes on with something else");
  return ColumnReader(*table, options).read();
}

}  // namespace squall::sim
