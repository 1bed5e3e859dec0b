#include "squall/sim/logs/column_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "squall/reports/tables.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/logs/stamps.hpp"

namespace squall::sim {
namespace {

using ColumnWords = std::initializer_list<std::string_view>;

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

struct LogColumn {
  enum class Values : std::uint8_t { words, clock, unix_time, counter, rising, constant, varying };

  [[nodiscard]] bool is_called(ColumnWords names) const {
    return std::ranges::find_first_of(words, names) != words.end();
  }
  [[nodiscard]] bool is_only_called(ColumnWords names) const {
    return words.size() == 1 && is_called(names);
  }
  [[nodiscard]] bool is_date() const {
    return values == Values::clock || values == Values::unix_time;
  }
  [[nodiscard]] bool goes_up() const {
    return values == Values::counter || values == Values::rising;
  }

  std::size_t place = 0;
  std::string_view name;
  std::vector<std::string> words;
  Values values = Values::words;
  std::optional<Duration> unit;       ///< In its name or its cells.
  std::optional<Duration> unix_unit;  ///< By its size.
};

LogColumn::Values trend_of(const std::vector<double>& numbers) {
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

LogColumn describe_column(const LogTable& table, std::size_t place) {
  LogColumn column;
  column.place = place;
  if (place < table.names().size()) column.name = table.names()[place];
  column.words = words_of_name(column.name);
  for (const std::string& word : column.words)
    if (const auto unit = time_unit_named(word)) column.unit = unit;
  std::vector<double> numbers;
  std::size_t clocks = 0;
  for (const TableRow& row : table.first_rows()) {
    if (place >= row.size()) continue;
    if (const auto number = number_in_cell(row[place])) {
      numbers.push_back(number->value);
      if (number->unit) column.unit = number->unit;
    } else if (is_clock_cell(row[place])) {
      ++clocks;
    }
  }
  if (clocks > numbers.size()) {
    column.values = LogColumn::Values::clock;
  } else if (!numbers.empty()) {
    column.unix_unit = unix_time_unit(std::ranges::min(numbers));
    column.values = column.unix_unit ? LogColumn::Values::unix_time : trend_of(numbers);
  }
  return column;
}

Duration unit_of_flag(std::string_view flag, const std::string& name) {
  if (const auto unit = time_unit_named(trimmed(name))) return *unit;
  throw BadInput(fmt::format("{}: \"{}\" is not one of s, ms, us and ns", flag, quotable(name)));
}

class RoleFinder {
 public:
  RoleFinder(const LogTable& table, const LogOptions& options)
      : options_(options),
        has_header_(!table.names().empty()),
        has_unnamed_index_(has_header_ && table.names()[0].empty()) {
    for (std::size_t place = 0; place < table.width(); ++place)
      free_.push_back(describe_column(table, place));
  }

  ColumnRoles find() {
    std::optional<LogColumn> time;
    std::optional<LogColumn> round_trip;
    if (options_.time_column) time = flagged("--time-column", *options_.time_column);
    if (options_.round_trip_column)
      round_trip = flagged("--rtt-column", *options_.round_trip_column);
    if (time && round_trip && time->place == round_trip->place)
      throw BadInput("--time-column and --rtt-column name the same column");
    for (const auto& column : {time, round_trip})
      if (column) claim([&](const LogColumn& other) { return other.place == column->place; });

    ColumnRoles roles;
    if (!round_trip) round_trip = named_round_trip();
    roles.sequence = place_of(claim([](const LogColumn& c) {
      return c.goes_up() && c.is_called({"seq", "seqno", "sequence", "seqnum"});
    }));
    roles.target = place_of(claim([](const LogColumn& c) {
      return c.values == LogColumn::Values::words &&
             c.is_called({"target", "host", "hostname", "destination", "dest", "dst"});
    }));
    roles.lost = place_of(
        claim([](const LogColumn& c) { return c.is_only_called({"lost", "dropped", "timeout"}); }));
    roles.answered = place_of(
        claim([](const LogColumn& c) { return c.is_only_called({"success", "ok", "answered"}); }));
    if (!time) time = find_time(round_trip.has_value());
    if (!roles.sequence && free_.size() > (round_trip ? 0 : 1))
      roles.sequence = place_of(
          claim([](const LogColumn& c) { return c.values == LogColumn::Values::counter; }));
    // A data frame's index has no name, and its gaps are rows that were filtered out.
    if (has_unnamed_index_ && roles.sequence == 0U) roles.sequence.reset();
    if (!round_trip) round_trip = remaining_round_trip();

    roles.round_trip = round_trip->place;
    roles.round_trip_unit = options_.round_trip_unit
                                ? unit_of_flag("--rtt-unit", *options_.round_trip_unit)
                                : round_trip->unit;
    roles.time = place_of(time);
    if (time) roles.time_unit = unit_of_time(*time, roles.round_trip_unit.has_value());
    return roles;
  }

 private:
  static std::optional<std::size_t> place_of(const std::optional<LogColumn>& column) {
    return column ? std::optional(column->place) : std::nullopt;
  }

  static std::string label(const LogColumn& column) {
    return column.name.empty() ? std::to_string(column.place + 1)
                               : fmt::format("{} ({})", column.place + 1, quotable(column.name));
  }

  static std::string labels(const std::vector<LogColumn>& columns, std::string_view conjunction) {
    constexpr std::size_t few = 12;
    std::vector<std::string> all;
    all.reserve(columns.size());
    for (const LogColumn& column : columns) all.push_back(label(column));
    return reports::listed(std::move(all), few, conjunction);
  }

  /// Takes the first free column that matches.
  std::optional<LogColumn> claim(auto matches) {
    const auto found = std::ranges::find_if(free_, matches);
    if (found == free_.end()) return std::nullopt;
    LogColumn column = std::move(*found);
    free_.erase(found);
    return column;
  }

  [[nodiscard]] LogColumn flagged(std::string_view flag, const std::string& wanted) const {
    for (const LogColumn& column : free_)
      if (!column.name.empty() && folded(column.name) == folded(wanted)) return column;
    for (const LogColumn& column : free_)
      if (std::to_string(column.place + 1) == trimmed(wanted)) return column;
    throw BadInput(fmt::format("{}: there is no column \"{}\", only {}", flag, quotable(wanted),
                               labels(free_, "and")));
  }

  std::optional<LogColumn> only_round_trip(auto matches) {
    std::vector<LogColumn> candidates;
    std::ranges::copy_if(free_, std::back_inserter(candidates), matches);
    if (candidates.size() < 2) return claim(matches);
    const bool needs_unit = !candidates[0].unit && !options_.round_trip_unit;
    throw BadInput(fmt::format(
        "the round trip may be in column {}; say which, as in --rtt-column {}{}",
        labels(candidates, "or"), candidates[0].place + 1, needs_unit ? " --rtt-unit ms" : ""));
  }

  std::optional<LogColumn> named_round_trip() {
    for (const ColumnWords names :
         {ColumnWords{"rtt", "roundtrip", "trip"}, {"latency", "delay"}, {"ping", "response"}}) {
      auto column = only_round_trip([&](const LogColumn& c) {
        const bool is_number = c.values != LogColumn::Values::words;
        return c.is_called(names) && !c.is_date() && (is_number || c.unit) &&
               !c.is_called(
                   {"jitter", "stddev", "mdev", "seq", "id", "count", "number", "code", "size"});
      });
      if (column) return column;
    }
    return std::nullopt;
  }

  std::optional<LogColumn> find_time(bool has_round_trip) {
    if (auto sent = claim(
            [](const LogColumn& c) { return c.is_date() && c.is_called({"send", "sent", "tx"}); }))
      return sent;
    if (auto date = claim(&LogColumn::is_date)) return date;
    if (free_.size() < (has_round_trip ? 1 : 2)) return std::nullopt;
    if (auto named = claim([](const LogColumn& c) {
          return c.goes_up() &&
                 (c.unit || c.is_called({"time", "timestamp", "t", "ts", "elapsed", "sent"}));
        }))
      return named;
    if (has_header_ && !options_.time_unit) return std::nullopt;
    // Unless a unit is given for it, a column that counts in ones is a sequence.
    const bool has_other =
        std::ranges::count(free_, LogColumn::Values::rising, &LogColumn::values) > 0;
    const auto values =
        !has_other && options_.time_unit ? LogColumn::Values::counter : LogColumn::Values::rising;
    return claim([&](const LogColumn& c) {
      return c.values == values &&
             (has_round_trip || c.place != free_.back().place ||
              std::ranges::count(free_, LogColumn::Values::varying, &LogColumn::values) > 0);
    });
  }

  LogColumn remaining_round_trip() {
    using enum LogColumn::Values;
    const auto is_number = [](const LogColumn& c) { return c.values != words && !c.is_date(); };
    auto column = only_round_trip(
        [&](const LogColumn& c) { return is_number(c) && (c.unit || c.is_only_called({"time"})); });
    // Under a header that names something else, it takes a flag to read a column as round trips.
    if (!has_header_ || options_.round_trip_unit) {
      if (!column) column = only_round_trip([](const LogColumn& c) { return c.values == varying; });
      if (!column) column = only_round_trip(is_number);
    }
    if (column) return *column;
    std::erase_if(free_, [&](const LogColumn& c) { return !is_number(c); });
    if (free_.empty())
      throw BadInput("has no column of round trips; if it has, name it with --rtt-column");
    throw BadInput(
        fmt::format("no column is named as a round trip; if it is column {}, say so, as in "
                    "--rtt-column {} --rtt-unit ms",
                    labels(free_, "or"), free_[0].place + 1));
  }

  [[nodiscard]] std::optional<Duration> unit_of_time(const LogColumn& time,
                                                     bool knows_other_unit) const {
    if (options_.time_unit) return unit_of_flag("--time-unit", *options_.time_unit);
    if (time.values == LogColumn::Values::clock) return std::nullopt;
    if (time.unit || time.unix_unit) return time.unit ? time.unit : time.unix_unit;
    throw BadInput(
        fmt::format("the times in column {} have no unit; add --time-unit s{}, or whichever of s, "
                    "ms, us and ns is right",
                    label(time), knows_other_unit ? "" : " --rtt-unit ms"));
  }

  const LogOptions& options_;
  bool has_header_;
  bool has_unnamed_index_;
  std::vector<LogColumn> free_;  ///< Those with no role so far.
};

}  // namespace

ColumnRoles find_column_roles(const LogTable& table, const LogOptions& options) {
  return RoleFinder(table, options).find();
}

}  // namespace squall::sim
