#include "squall/sim/fit/logs/column_roles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <functional>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/logs/hosts.hpp"
#include "squall/sim/fit/logs/stamps.hpp"

namespace squall::sim {
namespace {

/// "pingTime (ms)" is "ping", "time" and "ms".
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  char last = ' ';
  for (const char letter : name) {
    const bool is_part = is_letter(letter) || !is_ascii(letter);
    const bool is_hump = letter >= 'A' && letter <= 'Z' && last >= 'a' && last <= 'z';
    if ((!is_part || is_hump) && !words.back().empty()) words.emplace_back();
    if (is_part) words.back() += lowercase({&letter, 1});
    last = letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

LogColumn::Values trend_of(const std::vector<double>& numbers) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) steps.push_back(numbers[i] - numbers[i - 1]);
  const auto rises = std::ranges::count_if(steps, [](double step) { return step > 0; });
  const auto falls = std::ssize(steps) - rises - std::ranges::count(steps, 0);
  if (rises + falls == 0) return LogColumn::constant;
  if (falls * 4 > rises || rises * 20 < std::ssize(numbers)) return LogColumn::varying;
  const bool counts = std::ranges::count(steps, 1) * 2 >= std::ssize(steps) &&
                      std::ranges::all_of(numbers, [](double n) { return n == std::floor(n); });
  return counts ? LogColumn::counter : LogColumn::rising;
}

/// A mark that cannot part thousands is the decimal one. So is a point in most cells, but between
/// semicolons; and either in all cells, unless the unit is so small that thousands are likely.
char decimal_mark_of(const LogColumn& column, char separator) {
  const auto is_count = [](std::string_view cell) { return is_digit(cell[0]); };
  const auto counts = std::ranges::count_if(column.cells, is_count);
  for (const char mark : {'.', ','}) {
    const auto has_it = [&](std::string_view cell) {
      return is_count(cell) && has_text(cell, {&mark, 1});
    };
    const auto marked = std::ranges::count_if(column.cells, has_it);
    if (marked > std::ranges::count(column.cells, mark, grouping_mark) ||
        (mark == '.' && separator != ';' && marked * 2 > counts))
      return mark;
    if (marked == counts && column.unit.value_or(1ms) >= 1ms)
      return mark == separator ? '\0' : mark;
  }
  return separator == ',' ? '.' : '\0';
}

/// Addresses, or a few names that take turns.
bool are_hosts(const TableRow& cells) {
  std::size_t changes = 0;
  for (std::size_t i = 1; i < cells.size(); ++i) changes += cells[i] != cells[i - 1] ? 1 : 0;
  return std::ranges::any_of(cells,
                             [](std::string_view cell) { return host_in(cell).address == cell; }) ||
         (changes * 10 > cells.size() * 9 &&
          std::set(cells.begin(), cells.end()).size() * 4 < cells.size());
}

LogColumn describe_column(const LogTable& table, std::size_t place) {
  LogColumn column;
  column.place = place;
  column.name = column.cell_in(table.names());
  column.label = fmt::format(fmt::runtime(column.name.empty() ? "{}" : "{} ({})"), place + 1,
                             quotable(column.name));
  column.name_words = words_of_name(column.name);
  for (const std::string& word : column.name_words)
    if (const auto unit = time_unit_named(word)) column.unit = unit;
  for (const TableRow& row : table.first_rows())
    if (!column.cell_in(row).empty()) column.cells.push_back(row[place]);
  column.decimal_mark = decimal_mark_of(column, table.separator());
  std::vector<double> numbers;
  for (const std::string_view cell : column.cells) {
    const auto number = number_in_cell(cell, column.decimal_mark);
    if (number) numbers.push_back(number->value);
    if (number && number->unit) column.unit = number->unit;
  }
  if (std::ranges::count_if(column.cells, is_clock_cell) > std::ssize(numbers)) {
    column.values = LogColumn::clock;
  } else if (numbers.empty()) {
    column.values = are_hosts(column.cells) ? LogColumn::hosts : LogColumn::words;
  } else if (const auto unit = unix_time_unit(std::ranges::min(numbers))) {
    column.values = LogColumn::unix_time;
    column.unit = column.unit.value_or(*unit);
  } else {
    column.values = trend_of(numbers);
  }
  return column;
}

bool is_dated(const LogColumn& c) {
  return c.values == LogColumn::clock || c.values == LogColumn::unix_time;
}
bool is_numeric(const LogColumn& c) { return c.values >= LogColumn::counter; }
bool goes_up(const LogColumn& c) {
  return c.values == LogColumn::counter || c.values == LogColumn::rising;
}
bool is_text(const LogColumn& c) { return c.values <= LogColumn::hosts; }
bool is_one_word(const LogColumn& c) { return c.name_words.size() == 1; }
bool is_any_column(const LogColumn& /*column*/) { return true; }

bool is_yes_or_no(const LogColumn& c) {
  return !c.is_called({"pct", "percent"}) && !has_text(c.name, "%") &&
         std::ranges::all_of(c.cells, [](auto cell) {
           return is_one_of(folded(cell), {"0", "1", "true", "false", "yes", "no"});
         });
}

bool may_be_round_trip(const LogColumn& c) {
  // Test-Connection's "Ping" counts the probes.
  return is_numeric(c) && (c.name != "Ping" || c.values != LogColumn::counter) &&
         !c.is_called({"jitter",   "stddev", "stdev",     "std",   "mdev",   "var",  "variance",
                       "seq",      "id",     "index",     "count", "number", "code", "size",
                       "bytes",    "ttl",    "live",      "hop",   "port",   "loss", "timeout",
                       "interval", "limit",  "threshold", "way",   "oneway", "owd",  "router",
                       "gateway",  "sent",   "received"});
}

std::string with_values(const LogColumn& column) {
  std::vector<std::string> few;
  for (const std::string_view cell : column.cells)
    if (few.size() < 3 && (has_digit(cell) || is_text(column))) few.push_back(quotable(cell));
  return fmt::format("{} [{}]", column.label, fmt::join(few, ", "));
}

class RoleFinder {
 public:
  RoleFinder(const LogTable& table, const LogOptions& options)
      : options_(options), has_header_(!table.names().empty()) {
    for (std::size_t place = 0; place < table.width(); ++place)
      free_.push_back(describe_column(table, place));
  }

  /// A role goes to the first rule that finds a column for it.
  std::vector<LogColumn> find() {
    using C = const LogColumn&;
    take_flagged("round trip", options_.round_trip_column);
    take_flagged("time", options_.time_column);
    take("round trip", may_be_round_trip, {"rtt", "roundtrip", "trip"});
    take("round trip", may_be_round_trip, {"latency", "delay", "ping", "lag", "response"});
    take("sequence", goes_up, {"seq", "seqno", "sequence", "seqnum"});
    take("lost", is_yes_or_no, {"lost", "loss", "dropped", "timeout"});
    take("share lost", is_any_column, {"lost", "loss"});
    take("answered", is_one_word, {"success", "ok", "answered"});
    take("status", is_any_column, {"status", "result", "state", "outcome", "error"});
    take("host", is_text, {"target", "host", "hostname", "destination", "dest", "dst", "server"});
    take("status", [](C c) { return is_text(c) && std::ranges::any_of(c.cells, tells_of_loss); });
    take("host", [](C c) {
      return c.values == LogColumn::hosts &&
             std::ranges::count(c.cells, c.cells[0]) < std::ssize(c.cells);
    });
    take("host", [](C c) {
      return c.values == LogColumn::hosts && !c.is_called({"source", "src", "local"});
    });
    // With no header to say what they mean, words that change cannot be passed over.
    if (!has_header_) take("status", is_text);

    take("time", is_dated, {"send", "sent", "tx", "pub"});
    take("time", is_dated);
    if (has_spare()) take("time", goes_up, {"time", "timestamp", "t", "ts", "elapsed", "sent"});
    if (has_spare()) take("time", [](C c) { return goes_up(c) && c.unit; });
    if (has_spare() && (!has_header_ || options_.time_unit))
      take("time", [](C c) { return c.values == LogColumn::rising; });
    if (has_spare() && options_.time_unit) take("time", goes_up);
    // A data frame's index has no name, and its gaps are rows that were filtered out.
    if (has_spare() && std::ranges::count(free_, LogColumn::counter, &LogColumn::values) == 1)
      take("sequence",
           [&](C c) { return c.values == LogColumn::counter && c.name.empty() != has_header_; });
    if (with("round trip") == nullptr) take_last_round_trip();

    set_unit(with("round trip"), "--rtt-unit", options_.round_trip_unit);
    set_unit(with("time"), "--time-unit", options_.time_unit);
    if (const LogColumn* time = with("time");
        time != nullptr && time->values != LogColumn::clock && !time->unit)
      throw BadInput("the times in column " + with_values(*time) +
                     (is_text(*time) ? " are not given to the second"
                                     : " have no unit; add --time-unit with s, ms, us or ns, or "
                                       "save a spreadsheet's days as dates"));
    return std::move(taken_);
  }

 private:
  static std::string flag_for(std::string_view role) {
    return role == "time" ? "--time-column" : "--rtt-column";
  }

  static void set_unit(LogColumn* column, std::string_view flag,
                       const std::optional<std::string>& name) {
    if (column == nullptr || !name) return;
    column->unit = time_unit_named(trimmed(*name));
    if (!column->unit)
      throw BadInput(
          fmt::format("{}: \"{}\" is not one of s, ms, us and ns", flag, quotable(*name)));
  }

  LogColumn* with(std::string_view role) {
    const auto found = std::ranges::find(taken_, role, &LogColumn::role);
    return found == taken_.end() ? nullptr : &*found;
  }

  /// Whether a column of numbers is free, beside one for the round trip.
  bool has_spare() {
    return std::ranges::count_if(free_, is_numeric) > (with("round trip") == nullptr ? 1 : 0);
  }

  /// Only statuses may be several. Of several times or round trips, the user must choose.
  void take(std::string_view role, const std::function<bool(const LogColumn&)>& is_kind,
            Words names = {}) {
    if (role != "status" && with(role) != nullptr) return;
    std::vector<std::string> choices;
    std::erase_if(free_, [&](const LogColumn& column) {
      if (!is_kind(column) || (names.size() > 0 && !column.is_called(names))) return false;
      choices.push_back(flag_for(role) + " " + with_values(column));
      if (role != "status" && choices.size() > 1) return false;
      taken_.emplace_back(column).role = role;
      return true;
    });
    if (choices.size() > 1 && is_one_of(role, {"time", "round trip"}))
      throw BadInput(fmt::format("several columns may hold the {}; add {}", role,
                                 reports::listed(choices, 50, "or")));
  }

  void take_flagged(std::string_view role, const std::optional<std::string>& wanted) {
    if (!wanted) return;
    take(role, [&](const auto& c) { return !c.name.empty() && folded(c.name) == folded(*wanted); });
    take(role, [&](const auto& c) { return std::to_string(c.place + 1) == trimmed(*wanted); });
    if (with(role) != nullptr) return;
    std::vector<std::string> all(free_.size());
    std::ranges::transform(free_, all.begin(), with_values);
    throw BadInput(fmt::format("{}: \"{}\" is not one of the columns {}", flag_for(role),
                               quotable(*wanted), reports::listed(all, 50)));
  }

  void take_last_round_trip() {
    take("round trip",
         [](const auto& c) { return may_be_round_trip(c) && c.values == LogColumn::varying; });
    take("round trip",
         [](const auto& c) { return may_be_round_trip(c) && (!goes_up(c) || c.cells.size() < 8); });
    const LogColumn* column = with("round trip");
    if (column == nullptr) throw BadInput("has no column of numbers that can be round trips");
    if (has_header_ && !options_.round_trip_unit && !column->unit && !column->is_called({"time"}))
      throw BadInput("no column is named as a round trip; if this is one, add --rtt-column " +
                     with_values(*column));
  }

  const LogOptions& options_;
  bool has_header_;
  std::vector<LogColumn> free_, taken_;
};

}  // namespace

bool tells_of_loss(std::string_view status) {
  std::string word = lowercase(status.substr(0, status.find('(')));
  std::erase_if(word, [](char letter) { return !is_letter(letter); });
  return is_one_of(word, {"lost", "loss", "dropped", "down", "fail", "failed", "failure", "error",
                          "noreply"}) ||
         word.ends_with("timeout") || word.ends_with("timedout") || word.ends_with("unreachable");
}

std::vector<LogColumn> find_column_roles(const LogTable& table, const LogOptions& options) {
  return RoleFinder(table, options).find();
}

}  // namespace squall::sim
