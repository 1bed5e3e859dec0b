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
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (std::bit_cast<std::intptr_t>(converter) == -1)
    throw BadInput("is UTF-16, which this system cannot convert; save it as UTF-8");
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  const bool failed = iconv(converter, &in, &unread, &out, &room) == SIZE_MAX;
  const bool is_damaged = failed && errno == EILSEQ;  // Otherwise it is only cut short.
  iconv_close(converter);
  if (is_damaged)
    throw BadInput(fmt::format("is UTF-16 that is damaged at byte {}", bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

std::size_t end_of_digits(std::string_view text, std::size_t at) {
  while (at < text.size() && is_digit(text[at])) ++at;
  return at;
}

}  // namespace

std::string_view decoded_log(std::string_view bytes, std::string& storage) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  storage = utf8_from_utf16(bytes);
  return storage;
}

std::optional<LogLine> LogLines::next() {
  while (!rest_.empty()) {
    const auto* end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    LogLine line{{rest_.begin(), end}, number_, end == rest_.end()};
    rest_.remove_prefix(line.text.size());
    if (take_text(rest_, "\r\n") || take_text(rest_, "\n") || take_text(rest_, "\r")) ++number_;
    take_text(line.text, "\xEF\xBB\xBF");  // Joined files have one each.
    // A crash leaves zeros at the end of a file.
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

std::optional<std::int64_t> take_next_count(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_of(decimal_digits)));
  return take_count(text);
}

std::optional<double> take_decimal(std::string_view& text) {
  const auto is_one_of = [&](std::size_t at, char a, char b) {
    return at < text.size() && (text[at] == a || text[at] == b);
  };
  const auto digits_after = [&](std::size_t mark, std::size_t otherwise) {
    const std::size_t end = end_of_digits(text, mark + 1);
    return end > mark + 1 ? end : otherwise;
  };
  const std::size_t start = is_one_of(0, '-', '+') ? 1 : 0;
  const std::size_t point = end_of_digits(text, start);
  std::size_t end = is_one_of(point, '.', ',') ? digits_after(point, point) : point;
  if (end == start) return std::nullopt;
  if (is_one_of(end, 'e', 'E'))
    end = digits_after(is_one_of(end + 1, '-', '+') ? end + 1 : end, end);
  std::array<char, 64> copy{};
  if (end >= copy.size()) return std::nullopt;
  std::ranges::replace_copy(text.substr(0, end), copy.begin(), ',', '.');
  text.remove_prefix(end);
  return std::strtod(copy.data(), nullptr);
}

std::optional<Duration> time_unit_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Duration>, 15> names{{{"ms", 1ms},
                                                                         {"msec", 1ms},
                                                                         {"milli", 1ms},
                                                                         {"millisecond", 1ms},
                                                                         {"s", 1s},
                                                                         {"sec", 1s},
                                                                         {"second", 1s},
                                                                         {"us", 1us},
                                                                         {"µs", 1us},
                                                                         {"μs", 1us},
                                                                         {"usec", 1us},
                                                                         {"microsecond", 1us},
                                                                         {"ns", 1ns},
                                                                         {"nsec", 1ns},
                                                                         {"nanosecond", 1ns}}};
  std::string word = lowercase(name);
  if (word.size() > 3 && word.ends_with('s')) word.pop_back();
  for (const auto& [spelling, unit] : names)
    if (word == spelling) return unit;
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

std::string quotable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string safe(text.substr(0, longest));
  std::ranges::replace_if(safe, [](char c) { return !is_ascii(c) || c < ' ' || c == 0x7F; }, '?');
  return text.size() > longest ? safe + "..." : safe;
}

}  // namespace squall::sim
