#include "squall/sim/base/units.hpp"
#include "squall/reports/result/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace squall::sim {
namespace {

struct Unit {
  std::string_view name;
  Dimension dimension;
  int exponent;
  double factor = 1;
};

constexpr std::array<Unit, 12> units{{{"ns", Dimension::duration, 0},
                                      {"us", Dimension::duration, 3},
                                      {"µs", Dimension::duration, 3},
                                      {"ms", Dimension::duration, 6},
                                      {"s", Dimension::duration, 9},
                                      {"min", Dimension::duration, 9, 60},
                                      {"h", Dimension::duration, 9, 3600},
                                      {"%", Dimension::share, -2},
                                      {"bit/s", Dimension::bit_rate, 0},
                                      {"kbit/s", Dimension::bit_rate, 3},
                                      {"Mbit/s", Dimension::bit_rate, 6},
                                      {"Gbit/s", Dimension::bit_rate, 9}}};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest) return std::nullopt;
  text = trimmed(text);
  const std::string_view number =
      text.substr(0, text.find_first_not_of("0123456789.", text.starts_with('-') ? 1 : 0));
  if (number.find_first_of("0123456789") == std::string_view::npos ||
      std::ranges::count(number, '.') > 1)
    return std::nullopt;
  const std::string name = folded(text.substr(number.size()));
  for (const Unit& unit : units) {
    if (lowercase(unit.name) != name) continue;
    // Shifting the exponent in the text makes "5%" the very double that 0.05 is.
    const double value = std::strtod(fmt::format("{}e{}", number, unit.exponent).c_str(), nullptr);
    return Quantity{unit.dimension, value * unit.factor, fmt::format("{}{}", number, unit.name)};
  }
  return std::nullopt;
}

std::string spell(Duration duration) {
  if (duration == 0ns) return "0ms";
  if (duration % 1h == 0ns) return fmt::format("{}h", duration / 1h);
  if (duration % 1s == 0ns) return fmt::format("{}s", duration / 1s);
  std::string text = fmt::format("{}.{:06}", duration / 1ms, (duration % 1ms).count());
  text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + "ms";
}

std::string in_milliseconds(Time time) {
  return fmt::format("{:.3f} ms", static_cast<double>(time.count()) / 1e6);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view trimmed(std::string_view text) {
  // Pasted text often has a no-break space, wide or narrow, before its unit.
  constexpr std::array<std::string_view, 4> spaces{" ", "\t", "\u00A0", "\u202F"};
  for (std::size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string folded(std::string_view text) { return lowercase(trimmed(text)); }

std::string listed(std::vector<std::string> words, std::string_view conjunction, char mark) {
  for (std::string& word : words) word = fmt::format("{0}{1}{0}", mark, word);
  return reports::listed(std::move(words), SIZE_MAX, conjunction);
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t few = 8;
  if (candidates.empty()) return "";
  const std::string start = lowercase(word.substr(0, 64));
  const auto distance = [&](const std::string& candidate) {
    // Of the figures under a deadline, the share is the one that is meant.
    return lowercase(candidate) == start + ".share" ? 0
                                                    : edit_distance(start, lowercase(candidate));
  };
  const std::string& nearest = *std::ranges::min_element(candidates, {}, distance);
  if (2 * distance(nearest) <= nearest.size())
    return fmt::format("; did you mean \"{}\"?", nearest);
  if (candidates.size() > few) return fmt::format("; the nearest is \"{}\"", nearest);
  return fmt::format("; choose from \"{}\"", fmt::join(candidates, "\", \""));
}

}  // namespace squall::sim
