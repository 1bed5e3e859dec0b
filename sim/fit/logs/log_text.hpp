// The lines and numbers of a log. Only ASCII is given a meaning, so any code page will do: the
// second bytes of GBK, Big5 and Shift-JIS are never digits, nor any of ":<=".
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// UTF-16 with a byte-order mark becomes UTF-8 in `storage`. Other text stays as it is.
/// Throws `BadInput`, with what the bytes are, unless all of them are text in one encoding.
std::string_view decoded_log(std::string_view bytes, std::string& storage);

struct LogLine {
  std::string_view text;  ///< With no spaces at its end, and never empty.
  std::size_t number;
  bool may_be_cut;  ///< The file ends without ending it.
};

class LogLines {
 public:
  explicit LogLines(std::string_view text) : rest_(text) {}
  std::optional<LogLine> next();

 private:
  std::string_view rest_;
  std::size_t number_ = 1;
};

inline constexpr std::size_t most_columns = 1000;
inline constexpr std::string_view decimal_digits = "0123456789";
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_ascii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }
constexpr bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
constexpr bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
constexpr bool has_digit(std::string_view text) {
  // A number in full-width digits must not pass for a word.
  const std::string_view wide = text.substr(std::min(text.size(), text.find("\xEF\xBC")), 3);
  return text.find_first_of(decimal_digits) < text.size() || (wide >= "０" && wide <= "９");
}
using Words = std::initializer_list<std::string_view>;
constexpr bool is_one_of(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

/// Each of these takes what it names off the front of `text`, or leaves `text` alone.
bool take_text(std::string_view& text, std::string_view start);
void take_spaces(std::string_view& text);
std::optional<std::int64_t> take_count(std::string_view& text);
/// With a decimal point or comma, and perhaps a sign and an exponent.
std::optional<double> take_decimal(std::string_view& text);
/// Takes what comes before the count as well. 0 if there is none.
double take_next_count(std::string_view& text);

std::optional<double> number_after(std::string_view text, std::string_view label);
/// At most `most_columns` of them.
std::vector<std::string_view> words_in(std::string_view text, std::string_view separators = " \t");

/// The length of "s", "ms", "us" or "ns", also when spelled out.
std::optional<Duration> time_unit_named(std::string_view name);
/// Nothing if it is negative or over 126 years, so that two of them can be added.
std::optional<Duration> duration_of(double count, Duration unit);
/// Nothing if it is negative or over a day.
std::optional<Duration> round_trip_of(double count, Duration unit);

[[noreturn]] void refuse_cell(std::size_t line, std::string_view cell, std::string_view fault);
/// A log's own words, made short and safe for a message.
std::string quotable(std::string_view text);

}  // namespace squall::sim
