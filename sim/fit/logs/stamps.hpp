// The times that loggers put on lines and in cells.
#pragma once

#include <optional>
#include <string_view>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// The unit in which `count` is a Unix time between 2001 and 2096, if there is one.
std::optional<Duration> unix_time_unit(double count);

/// Reads the stamps of one log, in order. Only a date that starts with its year is read, since
/// 06/08 may be June or August. With any other, or none, the reader counts the midnights.
class StampReader {
 public:
  /// Takes a date and time, or a time of day, off the front of `text`.
  std::optional<Time> take_clock_time(std::string_view& text);
  /// Takes that or a Unix time off the front of a line, with its brackets and separator.
  std::optional<Time> take_prefix(std::string_view& line);

 private:
  Time on_the_nearest_day(Duration time_of_day);

  std::optional<Time> last_;
};

}  // namespace squall::sim
