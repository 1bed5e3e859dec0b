#include "squall/sim/logs/column_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "squall/reports/tables.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/logs/hosts.hpp"
#include "squall/sim/logs/stamps.hpp"

namespace squall::sim {
namespace {

using ColumnValues = LogColumn::Values;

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

ColumnValues trend_of(const std::vector<double>& numbers) {
  using enum LogColumn::Values;
  std::size_t by_one = 0;
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    const double step = numbers[i] - numbers[i - 1];
    by_one += step == 1 ? 1 : 0;
    rises += step > 0 ? 1 : 0;
    falls += step < 0 ? 1 : 0;
  }
  if (rises + falls == 0) return constant;
  if (falls * 4 > rises || rises * 20 < numbers.size()) return varying;
  const bool is_whole = std::ranges::all_of(numbers, [](double n) { return n == std::floor(n); });
  return is_whole && by_one * 2 >= numbers.size() - 1 ? counter : rising;
}

/// A mark that cannot part thousands is the decimal one. So is one that most cells have, unless
/// they count so small a unit that thousands are likely.
char decimal_mark_of(const LogColumn& column, char separator) {
  for (const char mark : {'.', ','}) {
    const auto has_it = [&](std::string_view cell) {
      return has_digit(cell) && has_text(cell, {&mark, 1});
    };
    const bool is_usual = std::ranges::count_if(column.cells, has_it) * 2 >
                          std::ranges::count_if(column.cells, has_digit);
    if ((is_usual && (column.unit.value_or(1ms) >= 1ms || (mark == '.' && separator != ';'))) ||
        std::ranges::any_of(column.cells, [&](std::string_view cell) {
          return has_it(cell) && grouping_mark(cell) != mark;
        }))
      return mark;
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
  column.words = words_of_name(column.name);
  for (const std::string& word : column.words)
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
    column.values = ColumnValues::clock;
  } else if (numbers.empty()) {
    column.values = are_hosts(column.cells) ? ColumnValues::hosts : ColumnValues::words;
  } else if (const auto unit = unix_time_unit(std::ranges::min(numbers))) {
    column.values = ColumnValues::unix_time;
    column.unit = column.unit.value_or(*unit);
  } else {
    column.values = trend_of(numbers);
  }
  return column;
}

Duration unit_of_flag(std::string_view flag, const std::string& name) {
  if (const auto unit = time_unit_named(trimmed(name))) return *unit;
  throw BadInput(fmt::format("{}: \"{}\" is not one of s, ms, us and ns", flag, quotable(name)));
}

bool may_be_round_trip(const LogColumn& column) {
  return column.is_number() &&
         !column.is_called({"jitter",   "stddev", "stdev",   "std",      "mdev",  "var",
                            "variance", "seq",    "id",      "index",    "count", "number",
                            "code",     "size",   "bytes",   "ttl",      "live",  "hop",
                            "port",     "loss",   "timeout", "interval", "limit", "threshold",
                            "way",      "oneway", "owd"});
}

class RoleFinder {
 public:
  RoleFinder(const LogTable& table, const LogOptions& options)
      : options_(options), has_header_(!table.names().empty()) {
    for (std::size_t place = 0; place < table.width(); ++place)
      free_.push_back(describe_column(table, place));
  }

  ColumnRoles find() {
    using enum LogColumn::Values;
    ColumnRoles roles;
    roles.time = flagged("--time-column", options_.time_column);
    auto round_trip = flagged("--rtt-column", options_.round_trip_column);
    for (const Words names :
         {Words{"rtt", "roundtrip", "trip"}, {"latency", "delay", "ping", "lag", "response"}}) {
      // Test-Connection's "Ping" counts the probes.
      if (!round_trip)
        round_trip = only_round_trip([&](const LogColumn& c) {
          return c.is_called(names) && may_be_round_trip(c) &&
                 (c.values != counter || c.unit || c.words.size() > 1 || !c.is_called({"ping"}));
        });
    }
    roles.sequence = first([](const LogColumn& c) {
      return c.goes_up() && c.is_called({"seq", "seqno", "sequence", "seqnum"});
    });
    roles.lost = first([](const LogColumn& c) {
      return c.words.size() == 1 && c.is_called({"lost", "dropped", "timeout"});
    });
    roles.answered = first([](const LogColumn& c) {
      return c.words.size() == 1 && c.is_called({"success", "ok", "answered"});
    });
    while (auto status = first([](const LogColumn& c) { return is_status(c); }))
      roles.statuses.push_back(*status);
    roles.host = first([](const LogColumn& c) {
      return c.values <= hosts &&
             c.is_called({"target", "host", "hostname", "destination", "dest", "dst", "server"});
    });
    if (!roles.host)
      roles.host = first([](const LogColumn& c) {
        return c.values == hosts && std::ranges::count(c.cells, c.cells[0]) < std::ssize(c.cells);
      });
    if (!roles.host)
      roles.host = first([](const LogColumn& c) {
        return c.values == hosts && !c.is_called({"source", "src", "local", "client"});
      });
    // With no header to say what they mean, words that change cannot be passed over.
    while (auto status =
               first([&](const LogColumn& c) { return !has_header_ && c.values == words; }))
      roles.statuses.push_back(*status);

    const auto has_spare = [&] {
      return std::ranges::count_if(free_, &LogColumn::is_number) > (round_trip ? 0 : 1);
    };
    if (!roles.time) roles.time = find_time(has_spare());
    // A data frame's index has no name, and its gaps are rows that were filtered out.
    if (!roles.sequence && has_spare() &&
        std::ranges::count(free_, counter, &LogColumn::values) == 1)
      roles.sequence = first(
          [&](const LogColumn& c) { return c.values == counter && c.name.empty() != has_header_; });
    roles.round_trip = round_trip ? *round_trip : remaining_round_trip();
    if (options_.round_trip_unit)
      roles.round_trip.unit = unit_of_flag("--rtt-unit", *options_.round_trip_unit);
    if (roles.time && roles.time->values != clock) {
      if (options_.time_unit) roles.time->unit = unit_of_flag("--time-unit", *options_.time_unit);
      if (!roles.time->unit)
        throw BadInput(
            fmt::format("the times in column {} have no unit; add --time-unit with s, ms, us or ns",
                        with_values(*roles.time)));
    }
    return roles;
  }

 private:
  static bool is_status(const LogColumn& column) {
    return column.is_called({"status", "result", "state", "outcome", "error"}) ||
           (column.values == ColumnValues::words &&
            !column.is_called({"target", "host", "hostname", "server"}) &&
            std::ranges::any_of(column.cells, tells_of_loss));
  }

  static std::string with_values(const LogColumn& column) {
    std::vector<std::string> few;
    for (const std::string_view cell : column.cells)
      if (few.size() < 3 && (has_digit(cell) || !column.is_number())) few.push_back(quotable(cell));
    return fmt::format("{} [{}]", column.label(), fmt::join(few, ", "));
  }

  /// Each free column that matches, after `flag`.
  [[nodiscard]] std::string choices(std::string_view flag, auto matches) const {
    std::vector<std::string> all;
    for (const LogColumn& column : free_)
      if (matches(column)) all.push_back(fmt::format("{}{}", flag, with_values(column)));
    return reports::listed(std::move(all), 50, "or");
  }

  std::optional<LogColumn> first(auto matches) {
    const auto found = std::ranges::find_if(free_, matches);
    if (found == free_.end()) return std::nullopt;
    LogColumn column = std::move(*found);
    free_.erase(found);
    return column;
  }

  std::optional<LogColumn> only(std::string_view what, std::string_view flag, auto matches) {
    if (std::ranges::count_if(free_, matches) < 2) return first(matches);
    throw BadInput(
        fmt::format("several columns may hold the {}; add {}", what, choices(flag, matches)));
  }
  std::optional<LogColumn> only_round_trip(auto matches) {
    return only("round trips", "--rtt-column ", matches);
  }

  std::optional<LogColumn> flagged(std::string_view flag,
                                   const std::optional<std::string>& wanted) {
    if (!wanted) return std::nullopt;
    auto column = first(
        [&](const LogColumn& c) { return !c.name.empty() && folded(c.name) == folded(*wanted); });
    if (!column)
      column = first(
          [&](const LogColumn& c) { return std::to_string(c.place + 1) == trimmed(*wanted); });
    if (column) return column;
    throw BadInput(fmt::format("{}: \"{}\" is not one of the columns {}", flag, quotable(*wanted),
                               choices("", [](const LogColumn&) { return true; })));
  }

  std::optional<LogColumn> find_time(bool may_be_number) {
    const auto only_time = [&](auto matches) {
      return only("sending times", "--time-column ", matches);
    };
    auto time = only_time([](const LogColumn& c) {
      return c.is_date() && c.is_called({"send", "sent", "tx", "pub"});
    });
    if (!time) time = only_time([](const LogColumn& c) { return c.is_date(); });
    if (time || !may_be_number) return time;
    time = only_time([](const LogColumn& c) {
      return c.goes_up() &&
             (c.unit || c.is_called({"time", "timestamp", "t", "ts", "elapsed", "sent"}));
    });
    if (time || (has_header_ && !options_.time_unit)) return time;
    time = only_time([](const LogColumn& c) { return c.values == ColumnValues::rising; });
    // Unless a unit is given for it, a column that counts in ones is a sequence.
    return time || !options_.time_unit ? time
                                       : only_time([](const LogColumn& c) { return c.goes_up(); });
  }

  LogColumn remaining_round_trip() {
    const bool some_vary = std::ranges::any_of(free_, [](const LogColumn& c) {
      return may_be_round_trip(c) && c.values == ColumnValues::varying;
    });
    const auto is_candidate = [&](const LogColumn& c) {
      return may_be_round_trip(c) && (!some_vary || c.values == ColumnValues::varying);
    };
    const std::string flags = choices("--rtt-column ", is_candidate);
    const auto column = only_round_trip(is_candidate);
    if (!column) throw BadInput("has no column of numbers that can be round trips");
    if (!has_header_ || options_.round_trip_unit || column->unit || column->is_called({"time"}))
      return *column;
    throw BadInput("no column is named as a round trip; if this is one, add " + flags);
  }

  const LogOptions& options_;
  bool has_header_;
  std::vector<LogColumn> free_;  ///< Those with no role so far.
};

}  // namespace

std::string LogColumn::label() const {
  return name.empty() ? std::to_string(place + 1)
                      : fmt::format("{} ({})", place + 1, quotable(name));
}

bool tells_of_loss(std::string_view status) {
  std::string word = lowercase(status);
  std::erase_if(word, [](char letter) { return !is_letter(letter); });
  return is_one_of(word, {"lost", "loss", "dropped", "down", "fail", "failed", "failure", "error",
                          "noreply"}) ||
         word.ends_with("timeout") || word.ends_with("timedout") || word.ends_with("unreachable");
}

ColumnRoles find_column_roles(const LogTable& table, const LogOptions& options) {
  return RoleFinder(table, options).find();
}

}  // namespace squall::sim
