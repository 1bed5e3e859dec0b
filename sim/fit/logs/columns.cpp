#include <fmt/format.h>

#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/logs/column_roles.hpp"
#include "squall/sim/fit/logs/hosts.hpp"
#include "squall/sim/fit/logs/numbered_probes.hpp"
#include "squall/sim/fit/logs/stamps.hpp"

namespace squall::sim {
namespace {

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

bool is_grade(std::string_view status) {
  return is_one_of(folded(status), {"ok", "success", "good", "fair", "slow", "high", "spike"});
}

class ColumnReader {
 public:
  ColumnReader(const LogTable& table, const LogOptions& options)
      : table_(table), options_(options), columns_(find_column_roles(table, options)) {}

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
    if (sequence_ != nullptr)
      gather_numbered_probes(log_, rows_, std::nullopt);
    else
      gather_unnumbered_probes(log_, rows_);
    settle_send_times(log_, options_);
    log_.source.flags.insert({"--rtt-column", "--rtt-unit", "--time-column"});
    if (time_ != nullptr && time_->values != LogColumn::clock)
      log_.source.flags.insert("--time-unit");
    log_.source.unit = round_trip_.unit.value_or(1ms);
    for (const LogColumn& column : columns_) {
      if (column.role != "share lost")
        log_.source.columns.push_back({std::string(column.role), column.label, column.unit});
      if (is_one_of(column.role, {"sequence", "lost", "answered"})) log_.records_loss = true;
    }
    const auto is_some = [](std::string_view cell) { return take_decimal(cell) > 0; };
    if (const LogColumn* share = with("share lost");
        share != nullptr && !log_.records_loss && std::ranges::any_of(share->cells, is_some))
      throw BadInput("column " + share->label +
                     " has the loss of several probes, but a row must be one probe; to fit the "
                     "delay alone, remove it");
    return std::move(log_);
  }

 private:
  [[nodiscard]] const LogColumn* with(std::string_view role) const {
    const auto found = std::ranges::find(columns_, role, &LogColumn::role);
    return found == columns_.end() ? nullptr : &*found;
  }

  void read_rows() {
    LogHosts hosts;
    const LogColumn* const column = with("host");
    if (column != nullptr) {
      table_.each_row([&](const TableRow& cells, const LogLine& line) {
        if (is_one_of(column->cell_in(cells), {"", "*", "-"}) || line.may_be_cut) return;
        const std::size_t place = hosts.add({column->cell_in(cells)});
        if (has_digit(round_trip_.cell_in(cells))) hosts.answered.insert(place);
      });
    }
    const std::vector<bool> chosen = hosts.choose(options_, log_);
    table_.each_row([&](const TableRow& cells, const LogLine& line) {
      require_room_for(rows_.size() + 1);
      if (cells.empty()) {
        rows_.push_back({LogEntry::Kind::header});
      } else if (time_ != nullptr && std::ranges::all_of(cells, &std::string_view::empty)) {
        return;  // A spreadsheet's blank row.
      } else if (line.may_be_cut && is_cut(cells)) {
        log_.remarks.emplace_back("The last line looks cut short, and is left out.");
      } else if (hosts.size() > 1 && !hosts.has({column->cell_in(cells)})) {
        refuse_cell(line.number, line.text, "does not say which host it is about");
      } else if (hosts.size() < 2 || chosen[hosts.add({column->cell_in(cells)})]) {
        const Probe probe{time_in(cells, line), round_trip_in(cells, line)};
        rows_.push_back({LogEntry::Kind::probe, number_in(cells, line), probe});
        least_ = std::min(least_, probe.round_trip);
        if (probe.is_lost()) log_.records_loss = true;
      }
    });
  }

  /// Many whole files have no final newline, so it takes more than that.
  [[nodiscard]] bool is_cut(const TableRow& cells) const {
    if (least_ == never || cells.size() > round_trip_.place + 1) return false;
    const auto number = number_in_cell(cells.back(), round_trip_.decimal_mark);
    if (cells.size() < table_.width() || cells.back().empty()) return true;
    if (!number || number->unit || number->value < 0) return !number && has_digit(cells.back());
    return round_trip_of(2 * number->value, round_trip_.unit.value_or(1ms)) < least_;
  }

  /// With the cell's unit, or else the column's.
  static std::pair<double, Duration> number_of(const LogColumn& column, std::string_view cell,
                                               const LogLine& line) {
    if (column.decimal_mark == 0 && grouping_mark(cell) != 0)
      refuse_cell(
          line.number, cell,
          "may have decimals or thousands; save the numbers with no mark between thousands");
    const auto number = number_in_cell(cell, column.decimal_mark);
    if (!number) refuse_cell(line.number, cell, "in column " + column.label + " is not a number");
    return {number->value, number->unit.value_or(column.unit.value_or(1ms))};
  }

  Time time_in(const TableRow& cells, const LogLine& line) {
    if (time_ == nullptr) return unstamped;
    std::string_view cell = time_->cell_in(cells);
    auto time = stamps_.take_clock_time(cell);
    if (time_->values != LogColumn::clock) {
      const auto [count, unit] = number_of(*time_, cell, line);
      time = duration_of(count, unit);
    }
    if (!time) refuse_cell(line.number, cell, "is not a time");
    return *time;
  }

  [[nodiscard]] std::int64_t number_in(const TableRow& cells, const LogLine& line) const {
    // With no reply to give it a number, a probe follows the last.
    if (sequence_ == nullptr) return 0;
    std::string_view first = *std::ranges::find_if(sequence_->cells, has_digit);
    if (!has_digit(sequence_->cell_in(cells)))
      return rows_.empty() ? take_count(first).value_or(1) - 1 : rows_.back().number + 1;
    return static_cast<std::int64_t>(
        std::clamp(number_of(*sequence_, sequence_->cell_in(cells), line).first, 0.0, 1e15));
  }

  /// A cell with no digits, such as "timeout" or "NaN", or a negative one, marks a loss.
  Duration round_trip_in(const TableRow& cells, const LogLine& line) {
    const auto says_lost = [&](const LogColumn& column) {
      if (column.role == "status") return tells_of_loss(column.cell_in(cells));
      if (column.role == "lost")
        return is_one_of(folded(column.cell_in(cells)), {"1", "true", "yes"});
      return column.role == "answered" &&
             is_one_of(folded(column.cell_in(cells)), {"0", "false", "no"});
    };
    const std::string_view cell = round_trip_.cell_in(cells);
    if (!has_digit(cell) || (is_letter(cell[0]) && tells_of_loss(cell)) ||
        std::ranges::any_of(columns_, says_lost))
      return never;
    if (is_one_of(cell, {"<1", "<1ms", "<1 ms"})) return 0s;
    const auto [count, unit] = number_of(round_trip_, cell, line);
    if (count > 0) check_statuses(cells, line);
    const auto round_trip = count < 0 ? never : round_trip_of(count, unit);
    if (!round_trip)
      refuse_cell(line.number, cell, "is over a day; check --rtt-column and --rtt-unit");
    return *round_trip;
  }

  /// Whatever word stands for success, there can be only one.
  void check_statuses(const TableRow& cells, const LogLine& line) {
    for (const LogColumn& column : columns_) {
      const std::string_view status = column.cell_in(cells);
      if (column.role != "status" || status.empty()) continue;
      const std::string_view usual = successes_.try_emplace(column.place, status).first->second;
      if (folded(status) == folded(usual) || (is_grade(status) && is_grade(usual))) continue;
      refuse_cell(line.number, status,
                  fmt::format("in column {} has a number beside it, as \"{}\" has, so it is not "
                              "known which probes were answered, or whether column {} "
                              "holds round trips at all. If it does, leave those of the lost "
                              "probes empty, or remove the column of words",
                              column.label, quotable(usual), round_trip_.label));
    }
  }

  void judge_round_trips() {
    std::vector<double> answers;
    for (const LogEntry& row : rows_)
      if (row.probe.round_trip > 0s && !row.probe.is_lost())
        answers.push_back(static_cast<double>(row.probe.round_trip.count()) / 1e6);
    if (answers.empty()) return;
    std::ranges::sort(answers);
    if (const double median = answers[answers.size() / 2]; !round_trip_.unit) {
      const std::string fault = fmt::format(
          "round trips in column {} have no unit, and are around {:g}", round_trip_.label, median);
      if (answers[0] < 1 && median < 5)
        throw BadInput("the " + fault + "; add --rtt-unit with s or ms");
      if (answers[0] >= 100) throw BadInput("the " + fault + "; add --rtt-unit with ms, us or ns");
      log_.remarks.push_back("The " + fault +
                             ". Only milliseconds are credible; --rtt-unit overrules that.");
    }
    // Scripts write 0 or their timeout for no answer. Real round trips would have others near them.
    const auto top = std::ranges::lower_bound(answers, answers.back());
    if (least_ == 0s && answers[0] > 2) count_as_lost(0);
    if (top != answers.begin() && answers.end() - top >= 3 &&
        *top >= std::max(500.0, 1.5 * top[-1]))
      count_as_lost(*top);
  }

  void count_as_lost(double milliseconds) {
    for (LogEntry& row : rows_)
      if (row.probe.round_trip == round_trip_of(milliseconds, 1ms)) row.probe.round_trip = never;
    log_.records_loss = true;
    log_.remarks.push_back(
        fmt::format("Round trips of just {:g} ms are counted as lost.", milliseconds));
  }

  const LogTable& table_;
  const LogOptions& options_;
  std::vector<LogColumn> columns_;
  const LogColumn& round_trip_ = *with("round trip");
  const LogColumn* time_ = with("time");
  const LogColumn* sequence_ = with("sequence");
  StampReader stamps_;
  std::vector<LogEntry> rows_;
  std::map<std::size_t, std::string_view> successes_;  ///< By the place of a status.
  Duration least_ = never;
  ProbeLog log_{.format = "columns", .records_loss = false};
};

bool is_columns(std::string_view start) { return LogTable::find(start, false).has_value(); }

ProbeLog read_columns(std::string_view text, const LogOptions& options) {
  const auto table = LogTable::find(text, options.time_column || options.round_trip_column == "2");
  if (!table) throw BadInput("starts with columns of numbers, but goes on with something else");
  return ColumnReader(*table, options).read();
}

}  // namespace

const LogFormat columns_format{"columns of numbers", is_columns, read_columns};

}  // namespace squall::sim
