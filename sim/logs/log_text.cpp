#include "squall/sim/logs/log_text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/system/files.hpp"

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
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (std::bit_cast<std::intptr_t>(converter) == -1)
    throw BadInput("UTF-16, which this system cannot convert; save it as UTF-8");
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  const bool failed = iconv(converter, &in, &unread, &out, &room) == SIZE_MAX;
  const bool is_damaged = failed && errno == EILSEQ;  // Otherwise it is only cut short.
  iconv_close(converter);
  if (is_damaged)
    throw BadInput(fmt::format("UTF-16 that is damaged at byte {}", bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

std::size_t end_of_digits(std::string_view text, std::size_t at) {
  while (at < text.size() && is_digit(text[at])) ++at;
  return at;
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
    const auto* end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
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
  constexpr std::size_t most_digits = 18;
  const std::size_t size = end_of_digits(text, 0);
  if (size == 0 || size > most_digits) return std::nullopt;
  std::int64_t count = 0;
  std::from_chars(&text.front(), &text[size - 1] + 1, count);
  text.remove_prefix(size);
  return count;
}

std::optional<double> take_next_count(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_of(decimal_digits)));
  const auto count = take_count(text);
  return count ? std::optional(static_cast<double>(*count)) : std::nullopt;
}

std::optional<double> take_decimal(std::string_view& text) {
  const auto is_either = [&](std::size_t at, char a, char b) {
    return at < text.size() && (text[at] == a || text[at] == b);
  };
  const auto digits_after = [&](std::size_t mark, std::size_t otherwise) {
    const std::size_t end = end_of_digits(text, mark + 1);
    return end > mark + 1 ? end : otherwise;
  };
  const std::size_t start = is_either(0, '-', '+') ? 1 : 0;
  const std::size_t point = end_of_digits(text, start);
  std::size_t end = is_either(point, '.', ',') ? digits_after(point, point) : point;
  if (end == start) return std::nullopt;
  if (is_either(end, 'e', 'E'))
    end = digits_after(is_either(end + 1, '-', '+') ? end + 1 : end, end);
  std::array<char, 64> copy{};
  if (end >= copy.size()) return std::nullopt;
  std::ranges::replace_copy(text.substr(0, end), copy.begin(), ',', '.');
  text.remove_prefix(end);
  return std::strtod(copy.data(), nullptr);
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
