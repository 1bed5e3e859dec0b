#include "squall/sim/fit/logs/stamps.hpp"

#include "squall/sim/fit/logs/log_text.hpp"

namespace squall::sim {
namespace {

bool fits_pattern(std::string_view text, std::string_view pattern) {
  return text.size() >= pattern.size() &&
         std::ranges::equal(text.substr(0, pattern.size()), pattern, [](char c, char wanted) {
           return wanted == '9' ? is_digit(c) : c == wanted;
         });
}

int two_digits(std::string_view text, std::size_t at) {
  return (text[at] - '0') * 10 + text[at + 1] - '0';
}

/// Where a time such as 9:05:59 starts, if no more than a date comes before it.
std::optional<std::size_t> start_of_clock(std::string_view text) {
  constexpr std::size_t longest_date = 40;
  const std::size_t colon = text.substr(0, longest_date).find(':');
  if (colon == std::string_view::npos || !fits_pattern(text.substr(colon), ":99:99"))
    return std::nullopt;
  std::size_t start = colon;
  while (start > 0 && is_digit(text[start - 1])) --start;
  const std::string_view after = text.substr(colon + 6);
  const bool is_address = after.size() > 1 && after[0] != '.' && after[0] != ',' &&
                          (is_digit(after[0]) || (after[0] == ':' && after[1] != ' '));
  if (start == colon || colon - start > 2 || is_address) return std::nullopt;
  if (start > 0 && is_letter(text[start - 1]) && text[start - 1] != 'T') return std::nullopt;
  return start;
}

std::optional<Time> start_of_date(std::string_view text) {
  if (!fits_pattern(text, "9999-99-99") && !fits_pattern(text, "9999/99/99")) return std::nullopt;
  const int year = two_digits(text, 0) * 100 + two_digits(text, 2);
  const auto date = std::chrono::year(year) / two_digits(text, 5) / two_digits(text, 8);
  if (!date.ok() || year < 1970 || year > 2095) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch();
}

bool take_word(std::string_view& text, std::string_view word) {
  std::string_view rest = text;
  if (!take_text(rest, " ")) take_text(rest, "\u202F");
  if (!take_text(rest, word) || (!rest.empty() && is_letter(rest[0]))) return false;
  text = rest;
  return true;
}

Duration take_time_of_day(std::string_view& text) {
  std::int64_t hour = take_count(text).value_or(0);
  const std::chrono::minutes minutes(two_digits(text, 1));
  text.remove_prefix(4);
  const auto seconds = round_trip_of(take_decimal(text).value_or(0), 1s).value_or(0s);
  if (take_word(text, "AM") || take_word(text, "am")) hour %= 12;
  if (take_word(text, "PM") || take_word(text, "pm")) hour = hour % 12 + 12;
  return std::chrono::hours(hour) + minutes + seconds;
}

Duration take_zone_offset(std::string_view& text) {
  std::string_view rest = text;
  take_text(rest, " ");
  const bool is_west = take_text(rest, "-");
  if ((!is_west && !take_text(rest, "+")) || !fits_pattern(rest, "99")) return 0s;
  Duration offset = std::chrono::hours(two_digits(rest, 0));
  rest.remove_prefix(fits_pattern(rest, "99:99") ? 3 : 2);
  if (fits_pattern(rest, "99")) {
    offset += std::chrono::minutes(two_digits(rest, 0));
    rest.remove_prefix(2);
  }
  text = rest;
  return is_west ? -offset : offset;
}

/// As in "10:26:03 CEST 2023", which `date` prints.
void take_zone_name_and_year(std::string_view& text) {
  if (take_word(text, "Z")) return;
  std::string_view rest = text;
  if (take_text(rest, " ") && !rest.starts_with("PING")) {
    const auto size = std::min(rest.size(), rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    if (size >= 3 && size <= 5 && (size == rest.size() || has_text(" :]", rest.substr(size, 1))))
      text = rest.substr(size);
  }
  if (!fits_pattern(text, " 2099")) return;
  // Neither "2000 packets transmitted" nor "2001:db8::1" starts with a year.
  const std::string_view after = text.substr(5);
  if (after.size() < 2 || after.starts_with(']') || after.starts_with(": ") ||
      after.starts_with(" PING") || (after[0] == ' ' && is_ascii(after[1]) && !is_letter(after[1])))
    text = after;
}

std::optional<Time> take_unix_time(std::string_view& text) {
  if (!fits_pattern(text, "9999999999")) return std::nullopt;
  const double count = take_decimal(text).value_or(0);
  const auto unit = unix_time_unit(count);
  return unit ? duration_of(count, *unit) : std::nullopt;
}

}  // namespace

std::optional<Duration> unix_time_unit(double count) {
  for (const Duration unit : {Duration(1s), Duration(1ms), Duration(1us), 1ns})
    if (duration_of(count, unit) >= 1'000'000'000s) return unit;
  return std::nullopt;
}

std::optional<Time> StampReader::take_clock_time(std::string_view& text) {
  const auto start = start_of_clock(text);
  if (!start) return std::nullopt;
  const auto date = start_of_date(text);
  text.remove_prefix(*start);
  Duration time = take_time_of_day(text);
  time -= take_zone_offset(text);
  take_zone_name_and_year(text);
  return date ? *date + time : on_the_nearest_day(time);
}

Time StampReader::on_the_nearest_day(Duration time_of_day) {
  const Time last = last_.value_or(time_of_day);
  Duration step = (time_of_day - last) % 24h;
  if (step < -12h) step += 24h;
  if (step > 12h) step -= 24h;
  last_ = std::clamp<Time>(last + step, -1'000'000h, 1'000'000h);
  return *last_;
}

std::optional<Time> StampReader::take_prefix(std::string_view& line) {
  std::string_view rest = line;
  take_text(rest, "[");
  auto stamp = take_unix_time(rest);
  if (!stamp) stamp = take_clock_time(rest);
  if (!stamp) return std::nullopt;
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("] \t-|,;>")));
  if (rest == ":") rest = {};
  take_text(rest, ": ");
  line = rest;
  // With both a shell's stamp and ping's own, the latter is nearer to the event.
  if (take_text(rest, "[")) {
    if (const auto own = take_unix_time(rest); own && take_text(rest, "] ")) {
      line = rest;
      return own;
    }
  }
  return stamp;
}

}  // namespace squall::sim
