#include "squall/reports/render/brief.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "squall/reports/render/compact_table.hpp"
#include "squall/reports/result/finding_titles.hpp"
#include "squall/reports/result/last_words.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/reports/verdict/failures.hpp"
#include "squall/reports/verdict/highlights.hpp"

namespace squall::reports {
namespace {

/// How much of each part is shown.
struct Room {
  std::size_t failures;
  std::size_t lines_of_verdict;
  std::size_t rows;
  std::size_t lines_of_finding;
};

std::size_t lines_in(const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

/// As many of its first sentences as fit, and at least one.
std::string wrapped_within(std::string paragraph, const std::string& indent, std::size_t lines) {
  std::string text = wrapped(paragraph, indent);
  for (std::size_t end = 0;
       lines_in(text) > lines && (end = paragraph.rfind(". ")) != std::string::npos;)
    text = wrapped(paragraph.erase(end + 1), indent);
  return text;
}

/// In the middle, as rows that begin alike end differently.
void cut_to(std::size_t longest, std::string& text) {
  if (text.size() <= longest) return;
  const auto start_of_letter = [&](std::size_t at) {
    while ((static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U && at > 0) --at;
    return at;
  };
  const std::size_t from = start_of_letter(longest / 2 - 2);
  text.replace(from, start_of_letter(text.size() - longest / 2 + 1) - from, "...");
}

/// Cuts its longest text until it is narrow enough.
std::string fitted_table(Table table, std::size_t rows) {
  const std::size_t left_out = table.rows.size() - std::min(rows, table.rows.size());
  table.rows.resize(table.rows.size() - left_out);
  const auto is_too_wide = [&] {
    std::istringstream lines(to_text(table));
    for (std::string line; std::getline(lines, line);) {
      if (width_of(line) > terminal_width) return true;
    }
    return false;
  };
  const auto whole = table.rows;
  for (std::size_t longest = 80; longest >= 12 && is_too_wide(); longest -= 4) {
    table.rows = whole;
    for (auto& row : table.rows) {
      for (std::string& cell : row) cut_to(longest, cell);
    }
  }
  return (table.title.empty() ? "" : wrapped(table.title)) + to_text(table) +
         (left_out == 0 ? "" : fmt::format("and {} more rows\n", left_out));
}

std::string main_findings(const Result& result, std::size_t lines_of_each) {
  constexpr std::size_t most = 3;
  std::string text;
  std::vector<Highlight> highlights = highlights_of(result);
  highlights.resize(std::min(highlights.size(), most));
  for (const auto& [cell, finding, others] : highlights) {
    const std::string where =
        result.cells.size() == 1 ? "" : ": " + cell->transport + at_point(*cell);
    text +=
        wrapped(fmt::format("{} ({}{}{})", capitalised(title_of_finding(finding->id)), finding->id,
                            where, others == 0 ? "" : fmt::format(", and {} more", others)),
                "  ")
            .replace(0, 1, "-");
    if (lines_of_each > 0) text += wrapped_within(finding->detail, "    ", lines_of_each);
    if (finding->set) text += wrapped("try: " + set_flags(*finding->set), "    ", "--set");
  }
  return text.empty() ? "" : "\nFindings\n" + text;
}

std::string snippet_text(const Snippet& snippet) {
  std::string text = wrapped(snippet.title);
  std::istringstream lines(snippet.text);
  for (std::string line; std::getline(lines, line);) text += "  " + printable(line) + "\n";
  return text;
}

std::string laid_out(const Brief& brief, const Room& room) {
  std::string text = failures_text(*brief.result, room.failures, brief.tells_expectations);
  for (const std::string& paragraph : brief.verdict)
    text += wrapped_within(paragraph, "", room.lines_of_verdict);
  for (const Table& table : brief.tables) {
    if (!table.rows.empty()) text += "\n" + fitted_table(table, room.rows);
  }
  if (!brief.legend.empty()) text += wrapped(brief.legend);
  text += main_findings(*brief.result, room.lines_of_finding);
  for (const Snippet& snippet : brief.snippets) text += "\n" + snippet_text(snippet);
  return text + "\n" +
         snippet_text({"Next, " + brief.next.title + " (or add --details for every table):",
                       brief.next.text});
}

}  // namespace

std::string wrapped(const std::string& paragraph, const std::string& indent,
                    std::string_view before) {
  std::vector<std::string> pieces;
  std::istringstream words(printable(paragraph));
  for (std::string word; words >> word;) {
    if (pieces.empty() || word.starts_with(before)) {
      pieces.push_back(word);
    } else {
      pieces.back() += " " + word;
    }
  }
  std::string text;
  std::string line;
  for (const std::string& piece : pieces) {
    if (!line.empty() && indent.size() + line.size() + piece.size() >= terminal_width - 2)
      text += indent + std::exchange(line, "") + "\n";
    line += (line.empty() ? "" : " ") + piece;
  }
  return text + indent + line + "\n";
}

std::string failures_text(const Result& result, std::size_t most, bool with_expectations) {
  std::vector<Failure> failures = failures_of(result);
  std::erase_if(failures, [&](const Failure& each) {
    return !with_expectations && each.violation == nullptr;
  });
  std::string text;
  for (const auto& [cell, sentence, violation] :
       std::span(failures).first(std::min(most, failures.size()))) {
    text += wrapped("FAILED. " + sentence);
    if (violation == nullptr) continue;
    std::string told = printable(explain(*violation));
    const std::string last_words = take_last_words(told, "    ");
    text += wrapped(told, "  ") + last_words + "  replay: " + printable(violation->replay) + "\n";
  }
  if (failures.size() > most)
    text += fmt::format("FAILED in {} more ways.\n", failures.size() - most);
  return text.empty() ? "" : text + "\n";
}

Brief brief_of(const Result& result) {
  Brief brief{&result};
  if (const auto& ruling = result.ruling) {
    brief.verdict = {(ruling->failed() ? "FAILED against the baseline. " : "") + ruling->summary};
    brief.tables = {ruling->table};
    if (!ruling->table.rows.empty()) return brief;
  }
  std::size_t expected = 0;
  for (const Cell& cell : result.cells) expected += cell.expectations.size();
  std::ranges::copy(answer_in_paragraphs(result), std::back_inserter(brief.verdict));
  if (expected > 0 && !result.failed())
    brief.verdict.emplace_back(expected == 1
                                   ? "The expectation is met."
                                   : fmt::format("All {} expectations are met.", expected));
  if (!result.cells.empty() && !result.shard)
    std::tie(brief.tables, brief.legend) = compact_table(result);
  return brief;
}

std::string to_terminal(const Brief& brief) {
  std::string text;
  for (const Room& room : {Room{3, 10, 16, 4},
                           {3, 8, 14, 3},
                           {2, 6, 12, 2},
                           {2, 5, 10, 1},
                           {1, 4, 8, 0},
                           {1, 2, 5, 0}}) {
    text = laid_out(brief, room);
    if (lines_in(text) <= terminal_height) break;
  }
  return text;
}

}  // namespace squall::reports
