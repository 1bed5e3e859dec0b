// The short answer for a terminal: the verdict, one table, a few findings, and what to do next.
#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

inline constexpr std::size_t terminal_width = 100;
inline constexpr std::size_t terminal_height = 40;

struct Brief {
  /// Its failures come first, and its findings are shown. It must outlive this.
  const Result* result = nullptr;
  bool tells_expectations = true;      ///< Broken properties are always told.
  std::vector<std::string> verdict{};  ///< Paragraphs.
  std::vector<Table> tables{};         ///< One, or its parts if it is too wide.
  std::string legend{};
  std::vector<Snippet> snippets{};
  Snippet next{};
};

/// Of a result by itself, or against its baseline.
Brief brief_of(const Result& result);
/// Leaves out what matters least until it fits, unless a command to copy is itself too long.
std::string to_terminal(const Brief& brief);

/// In lines that fit, broken only where a word begins with `before`.
std::string wrapped(const std::string& paragraph, const std::string& indent = "",
                    std::string_view before = "");
/// Each failure of a result, or the first few, with a blank line after them.
std::string failures_text(const Result& result, std::size_t most, bool with_expectations = true);

}  // namespace squall::reports
