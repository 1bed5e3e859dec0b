#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace squall::reports {

/// A violation's detail may end with this mark and what a program last wrote, with its lines joined
/// by the break.
inline constexpr std::string_view last_words_mark = "; its last words: ";
inline constexpr std::string_view last_words_break = " | ";

/// Takes any last words off the text, and returns them as indented lines.
inline std::string take_last_words(std::string& text, std::string_view indent) {
  const std::size_t mark = text.find(last_words_mark);
  if (mark == std::string::npos) return "";
  std::string lines;
  for (std::string_view rest = std::string_view(text).substr(mark + last_words_mark.size());
       !rest.empty();) {
    const std::size_t end = std::min(rest.find(last_words_break), rest.size());
    lines.append(indent).append(rest.substr(0, end)).append("\n");
    rest.remove_prefix(std::min(end + last_words_break.size(), rest.size()));
  }
  text.erase(mark + last_words_mark.size() - 1);
  return lines;
}

}  // namespace squall::reports
