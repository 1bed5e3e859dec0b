#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace squall::reports {

/// A violation's detail may end with one of these marks, and then what a program last wrote or
/// where a plug-in was, with the lines joined by the break.
inline constexpr std::string_view last_words_mark = "; its last words: ";
inline constexpr std::string_view backtrace_mark = "; its backtrace: ";
inline constexpr std::string_view last_words_break = " | ";

/// Where the mark is, or the text's size.
inline std::size_t find_last_words(std::string_view text) {
  return std::min({text.find(last_words_mark), text.find(backtrace_mark), text.size()});
}

/// Takes any last words off the text, and returns them as indented lines.
inline std::string take_last_words(std::string& text, std::string_view indent) {
  const std::size_t mark = find_last_words(text);
  if (mark == text.size()) return "";
  const std::size_t colon = text.find(':', mark);
  std::string lines;
  for (std::string_view rest = std::string_view(text).substr(colon + 2); !rest.empty();) {
    const std::size_t end = std::min(rest.find(last_words_break), rest.size());
    lines.append(indent).append(rest.substr(0, end)).append("\n");
    rest.remove_prefix(std::min(end + last_words_break.size(), rest.size()));
  }
  text.erase(colon + 1);
  return lines;
}

}  // namespace squall::reports
