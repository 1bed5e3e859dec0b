#pragma once

#include "squall/sim/logs/log_table.hpp"
#include "squall/sim/logs/read_log.hpp"

namespace squall::sim {

/// What its name and its first cells show of a column.
struct LogColumn {
  /// A date is a time of day or a Unix time. A counter mostly rises by one.
  enum class Values : std::uint8_t {
    words,
    hosts,
    clock,
    unix_time,
    counter,
    rising,
    constant,
    varying
  };

  [[nodiscard]] bool is_called(Words names) const {
    return std::ranges::find_first_of(words, names) != words.end();
  }
  [[nodiscard]] bool is_date() const {
    return values == Values::clock || values == Values::unix_time;
  }
  [[nodiscard]] bool is_number() const { return values >= Values::counter; }
  [[nodiscard]] bool goes_up() const {
    return values == Values::counter || values == Values::rising;
  }
  [[nodiscard]] std::string_view cell_in(const TableRow& row) const {
    return place < row.size() ? row[place] : "";
  }
  /// Such as "2 (lag)".
  [[nodiscard]] std::string label() const;

  std::size_t place = 0;
  std::string_view name;
  std::vector<std::string> words;  ///< Of its name.
  TableRow cells;                  ///< The first that are not empty.
  Values values = Values::words;
  std::optional<Duration> unit;
  char decimal_mark = 0;  ///< If the cells settle it.
};

struct ColumnRoles {
  LogColumn round_trip;
  std::optional<LogColumn> time, sequence, host;
  std::optional<LogColumn> lost, answered;  ///< True, and false, in the rows of lost probes.
  std::vector<LogColumn> statuses;          ///< These say it in words.
};

/// Such as "timeout" or "DestinationHostUnreachable".
bool tells_of_loss(std::string_view status);

/// By a flag, by its name, or by being the only one of its kind. Throws `BadInput` to ask.
ColumnRoles find_column_roles(const LogTable& table, const LogOptions& options);

}  // namespace squall::sim
