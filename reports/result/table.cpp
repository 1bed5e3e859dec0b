#include "squall/reports/result/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace squall::reports {
namespace {

std::vector<std::string> headings_of(const Table& table) {
  std::vector<std::string> headings;
  headings.reserve(table.columns.size());
  for (const Table::Column& column : table.columns) headings.push_back(column.heading);
  return headings;
}

}  // namespace

/// As fmt pads it.
std::size_t width_of(const std::string& text) {
  const std::size_t roomy = 2 * text.size();
  return roomy - (fmt::formatted_size("{:<{}}", text, roomy) - text.size());
}

bool is_failure(std::string_view cell) {
  return std::ranges::any_of(failure_words,
                             [&](std::string_view word) { return cell.starts_with(word); });
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char each : text) {
    const auto code = static_cast<unsigned char>(each);
    if (code >= 0x80 && code < 0xA0 && shown.ends_with('\xC2')) {
      shown.pop_back();
      shown += fmt::format("\\u{:04x}", code);
    } else if (code < 0x20 || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += each;
    }
  }
  return shown;
}

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char each : printable(text)) {
    if (each == '<' || each == '>' || each == '&') {
      escaped += escape_markup({&each, 1});
      continue;
    }
    if (std::string_view("\\`*_[]|~$#@").find(each) != std::string_view::npos) escaped += '\\';
    escaped += each;
  }
  return escaped;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char each : printable(text)) {
    switch (each) {
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '&':
        escaped += "&amp;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      default:
        escaped += each;
    }
  }
  return escaped;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char each) {
    return std::isalnum(each) != 0 ||
           std::string_view("%+-./:=_").find(static_cast<char>(each)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  // PowerShell takes the curly ones for single quotes too.
  const auto quote_at = [&](std::size_t at) -> std::size_t {
    for (const std::string_view quote : {"'", "\u2018", "\u2019", "\u201A", "\u201B"}) {
      if (text.substr(at).starts_with(quote)) return quote.size();
    }
    return 0;
  };
  std::string word = "'";
  for (std::size_t at = 0; at < text.size(); at += std::max<std::size_t>(quote_at(at), 1)) {
    word += quote_at(at) == 0 ? std::string(1, text[at])
                              : "'\"" + std::string(text.substr(at, quote_at(at))) + "\"'";
  }
  // It joins quoted parts into one word only if that begins outside them, with more than a dot.
  const std::ptrdiff_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
  const bool has_quotes = word.size() > text.size() + 1;
  if (has_quotes && plain > (text[0] == '.' ? 1 : 0)) {
    std::rotate(word.begin(), word.begin() + 1, word.begin() + 1 + plain);
  } else if (has_quotes && text.find_first_of("\"$`\\!\xE2") == std::string_view::npos) {
    return '"' + std::string(text) + '"';
  }
  return word + "'";
}

std::string to_text(const Table& table) {
  std::vector<std::vector<std::string>> rows{headings_of(table)};
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.columns.size());
  for (auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], width_of(row[i]));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += (table.columns[i].numeric ? padding + row[i] : row[i] + padding) + "  ";
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string to_markdown(const Table& table) {
  std::string text;
  const auto add_row = [&](const std::vector<std::string>& row) {
    for (const std::string& cell : row) text += "| " + escape_markdown(cell) + " ";
    text += "|\n";
  };
  add_row(headings_of(table));
  for (const Table::Column& column : table.columns) text += column.numeric ? "|--:" : "|---";
  text += "|\n";
  std::ranges::for_each(table.rows, add_row);
  return text;
}

std::string to_html(const Table& table) {
  std::string text = fmt::format(
      R"(<div class="scroll" tabindex="0" role="region" aria-label="{}"><table data-naming="{}">)",
      escape_markup(table.title), table.naming_columns);
  const auto add_row = [&](const std::vector<std::string>& row, std::string_view tag) {
    text += std::ranges::any_of(row, is_failure) ? R"(<tr class="failed">)" : "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const char* text_style = row[i].size() > 40 ? " class=\"long\"" : "";
      if (row[i].size() > 120) text_style = " class=\"long prose\"";
      text += fmt::format("<{0}{1}>{2}</{0}>", tag,
                          table.columns[i].numeric ? " class=\"n\"" : text_style,
                          escape_markup(row[i]));
    }
    text += "</tr>\n";
  };
  add_row(headings_of(table), "th");
  for (const auto& row : table.rows) add_row(row, "td");
  return text + "</table></div>\n";
}

}  // namespace squall::reports
