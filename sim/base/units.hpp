#pragma once

#include <optional>
#include <string>

#include "squall/core/basics.hpp"

namespace squall::sim {

enum class Dimension : std::uint8_t { duration, share, bit_rate };

struct Quantity {
  Dimension dimension;
  double value;          ///< In nanoseconds, as a fraction, or in bits a second.
  std::string spelling;  ///< With no spaces, and the unit in its usual case.
};

/// Reads a number with a unit, such as "20ms", "5 %" or "2Mbit/s".
std::optional<Quantity> parse_quantity(std::string_view text);

/// Exact, in the largest unit that suits it.
std::string spell(Duration duration);
/// Such as "1.250 ms".
std::string in_milliseconds(Time time);

/// Such as "1 line" or "2 lines".
std::string count_of(std::uint64_t count, std::string_view noun);

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
/// A word as it is compared: in lower case, with no spaces around it.
std::string folded(std::string_view text);
/// Such as `"a", "b" and "c"`, with each word between two of `mark`.
std::string listed(std::vector<std::string> words, std::string_view conjunction, char mark = '"');
/// The candidate that is fewest edits away, as `; did you mean "x"?`, and the others if they are
/// few.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace squall::sim
