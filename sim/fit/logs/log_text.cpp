#include "squall/sim/fit/logs/log_text.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <ranges>

#include "squall/core/endian.hpp"
#include "squall/sim/base/files.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

std::string utf8_from_utf16(std::string_view bytes) {
  // Plain text that was appended to it would pass for Chinese, with no end of line.
  for (std::size_t at = 0, plain = 0; at < bytes.size(); ++at) {
    plain = bytes[at] != 0 && is_ascii(bytes[at]) ? plain + 1 : 0;
    if (plain > 16 && bytes[at] == '\n')
      throw BadInput(fmt::format(
          "UTF-16 that turns into another encoding near byte {}; split it there", at + 1 - plain));
  }
  const auto unit_at = [&](std::size_t index) {
    const auto* const at = reinterpret_cast<const std::uint8_t*>(&bytes[2 * index]);
    return bytes.starts_with("\xFF") ? load_le<std::uint16_t>(at) : load_be<std::uint16_t>(at);
  };
  const auto units =
      std::views::iota(std::size_t{1}, bytes.size() / 2) | std::views::transform(unit_at);
  namespace utf = boost::nowide::utf;
  std::string text;
  for (auto next = units.begin(); next != units.end();) {
    const auto place = 2 * (1 + (next - units.begin()));
    const utf::code_point letter = utf::utf_traits<char16_t>::decode(next, units.end());
    if (letter == utf::illegal)
      throw BadInput(
          fmt::format("UTF-16 that is damaged at byte {}", static_cast<std::int64_t>(place)));
    if (letter != utf::incomplete) utf::utf_traits<char>::encode(letter, std::back_inserter(text));
  }
  return text;
}

}  // namespace

std::string_view decoded_log(std::string_view bytes, std::string& storage) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    bytes = storage = utf8_from_utf16(bytes);
  // A crash leaves zeros at the end of a file.
  const std::size_t zero = bytes.find('\0');
  if (bytes.find_first_not_of('\0', zero) == std::string_view::npos) return bytes;
  throw BadInput(fmt::format(
      "binary data, or UTF-16 with no byte-order mark, from line {} on; save it all as UTF-8",
      std::ranges::count(bytes.substr(0, zero), '\n') + 1));
}

std::optional<LogLine> LogLines::next() {
  while (!rest_.empty()) {
    const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    LogLine line{{rest_.begin(), end}, number_, end == rest_.end()};
    rest_.remove_prefix(line.text.size());
    if (take_text(rest_, "\r\n") || take_text(rest_, "\n") || take_text(rest_, "\r")) ++number_;
    take_text(line.text, "\xEF\xBB\xBF");  // Joined files have one each.
    line.text = line.text.substr(0, line.text.find_last_not_of(std::string_view(" \0", 2)) + 1);
    if (line.text.find_first_not_of(" \t") != std::string_view::npos) return line;
  }
  return std::nullopt;
}

bool take_text(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

void take_spaces(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
}

std::optional<std::int64_t> take_count(std::string_view& text) {
  const std::string digits(text.substr(0, text.find_first_not_of(decimal_digits)));
  if (digits.empty() || digits.size() > 18) return std::nullopt;
  text.remove_prefix(digits.size());
  return std::stoll(digits);
}

double take_next_count(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_of(decimal_digits)));
  return static_cast<double>(take_count(text).value_or(0));
}

std::optional<double> take_decimal(std::string_view& text) {
  std::array<char, 64> copy{};
  std::ranges::replace_copy(
      text.substr(0, std::min(copy.size() - 1, text.find_first_not_of("0123456789+-.,eE"))),
      copy.begin(), ',', '.');
  char* end = nullptr;
  const double value = std::strtod(copy.data(), &end);
  if (end == copy.data() || end == &copy.back()) return std::nullopt;
  // A mark with no digit after it is the text's own.
  text.remove_prefix(static_cast<std::size_t>(end - copy.data()) - (end[-1] == '.' ? 1 : 0));
  return value;
}

std::optional<double> number_after(std::string_view text, std::string_view label) {
  if (!has_text(text, label)) return std::nullopt;
  text.remove_prefix(text.find(label) + label.size());
  return take_decimal(text);
}

std::vector<std::string_view> words_in(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0; end < text.size() && words.size() < most_columns;) {
    const std::size_t start = text.find_first_not_of(separators, end);
    end = text.find_first_of(separators, start);
    if (start < text.size()) words.push_back(text.substr(start, end - start));
  }
  return words;
}

std::optional<Duration> time_unit_named(std::string_view name) {
  std::string word = lowercase(name);
  if (word.size() > 3 && word.ends_with('s')) word.pop_back();
  if (is_one_of(word, {"s", "sec", "second"})) return 1s;
  if (is_one_of(word, {"ms", "msec", "milli", "millisecond"})) return 1ms;
  if (is_one_of(word, {"us", "µs", "μs", "usec", "microsecond"})) return 1us;
  if (is_one_of(word, {"ns", "nsec", "nanosecond"})) return 1ns;
  return std::nullopt;
}

std::optional<Duration> duration_of(double count, Duration unit) {
  const double nanoseconds = count * static_cast<double>(unit.count());
  if (nanoseconds >= 0 && nanoseconds <= 4e18) return Duration(std::llround(nanoseconds));
  return std::nullopt;
}

std::optional<Duration> round_trip_of(double count, Duration unit) {
  const auto duration = duration_of(count, unit);
  return duration && *duration <= 24h ? duration : std::nullopt;
}

void refuse_cell(std::size_t line, std::string_view cell, std::string_view fault) {
  throw BadInput(fmt::format("line {}: \"{}\" {}", line, quotable(cell), fault));
}

std::string quotable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string safe(text.substr(0, longest));
  std::ranges::replace_if(safe, [](char c) { return !is_ascii(c) || c < ' ' || c == 0x7F; }, '?');
  return text.size() > longest ? safe + "..." : safe;
}

}  // namespace squall::sim
