#pragma once

#include "squall/sim/fit/logs/log_table.hpp"
#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim {

/// What its name and its first cells show of a column.
struct LogColumn {
  /// A counter mostly rises by one.
  enum Values : std::uint8_t { words, hosts, clock, unix_time, counter, rising, constant, varying };

  [[nodiscard]] bool is_called(Words names) const {
    return std::ranges::find_first_of(name_words, names) != name_words.end();
  }
  [[nodiscard]] std::string_view cell_in(const TableRow& row) const {
    return place < row.size() ? row[place] : "";
  }

  std::size_t place = 0;
  std::string label;  ///< Such as "2 (lag)".
  std::string_view name;
  std::vector<std::string> name_words;
  TableRow cells;  ///< The first that are not empty.
  Values values = words;
  std::optional<Duration> unit;
  char decimal_mark = 0;  ///< If the cells settle it.
  /// "round trip", "time", "sequence", "host", "lost", "share lost", "answered", "status", or none.
  std::string_view role;
};

/// Such as "timeout" or "DestinationHostUnreachable".
bool tells_of_loss(std::string_view status);

/// Those that have a role: by a flag, by name, or as the only one of a kind. Throws `BadInput` to
/// ask.
std::vector<LogColumn> find_column_roles(const LogTable& table, const LogOptions& options);

}  // namespace squall::sim
