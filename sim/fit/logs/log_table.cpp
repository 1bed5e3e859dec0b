#include "squall/sim/fit/logs/log_table.hpp"

#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/logs/stamps.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t sampled_lines = 2000;

bool is_value_cell(std::string_view cell) { return number_in_cell(cell) || is_clock_cell(cell); }

std::string_view without_spaces(std::string_view cell) {
  take_spaces(cell);
  return cell.substr(0, cell.find_last_not_of(" \t") + 1);
}

/// Takes a cell and its separator. A quoted cell may hold the separator, and doubled quotes.
std::string_view take_cell(std::string_view& line, char separator) {
  while (line.starts_with(' ')) line.remove_prefix(1);
  std::size_t end = 0;
  while (end < line.size() && line[end] == '"')
    end = std::min(line.size() - 1, line.find('"', end + 1)) + 1;
  end = std::min(line.size(), line.find(separator, end));
  std::string_view cell = without_spaces(line.substr(0, end));
  line.remove_prefix(std::min(line.size(), end + 1));
  if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
    cell = without_spaces(cell.substr(1, cell.size() - 2));
  return cell;
}

/// Between spaces, "2024-05-01 10:00:00", "12.5 ms" and "rtt (ms)" are still one cell each.
bool continues_cell(std::string_view before, std::string_view word) {
  if (word.empty() || before.empty()) return false;
  if (word[0] == '(' || word[0] == '[') return !has_digit(word);
  if (is_digit(word[0]))
    return before.size() == 10 && std::ranges::count(before, '-') == 2 && has_text(word, ":");
  return is_digit(before.back()) &&
         (word == "AM" || word == "PM" ||
          (word.size() <= 4 && is_digit(before[0]) && time_unit_named(word)));
}

/// As the middle of "0,2 12,5" is, if that is split at its commas.
bool is_two_numbers(std::string_view cell) {
  if (!take_count(cell) || !cell.starts_with(' ')) return false;
  take_spaces(cell);
  return take_decimal(cell) && cell.empty();
}

/// In "12,5" the comma is a separator only if what comes before it counts up.
bool has_decimal_commas(const std::vector<LogLine>& lines) {
  std::size_t rows = 0;
  std::size_t rises = 0;
  std::int64_t last = -1;
  for (const LogLine& line : lines) {
    std::string_view text = line.text;
    const auto whole = take_count(text);
    if (!whole) {
      if (has_text(text, ",") && !text.starts_with('#')) return false;
      continue;
    }
    ++rows;
    if (!text.empty() && !(take_text(text, ",") && take_count(text) && text.empty())) return false;
    if (*whole > last || unix_time_unit(static_cast<double>(*whole))) ++rises;
    last = *whole;
  }
  return rises * 4 < rows * 3;
}

}  // namespace

char grouping_mark(std::string_view cell) {
  const std::size_t at = cell.find_first_not_of(decimal_digits);
  if (at < 1 || at > 3 || cell[0] == '0' || (cell[at] != ',' && cell[at] != '.')) return 0;
  return std::min(cell.size(), cell.find_first_not_of(decimal_digits, at + 1)) == at + 4 ? cell[at]
                                                                                         : '\0';
}

std::optional<CellNumber> number_in_cell(std::string_view cell, char decimal_mark) {
  std::string ungrouped;
  if (const char mark = grouping_mark(cell);
      mark != 0 && decimal_mark != 0 && mark != decimal_mark) {
    std::erase(ungrouped = cell, mark);
    cell = ungrouped;
  }
  const auto value = take_decimal(cell);
  if (!value) return std::nullopt;
  if (cell.empty() || cell == ".") return CellNumber{*value, std::nullopt};
  take_spaces(cell);
  if (!take_text(cell, "\u00A0")) take_text(cell, "\u202F");
  const auto unit = time_unit_named(cell);
  return unit ? std::optional(CellNumber{*value, unit}) : std::nullopt;
}

bool is_clock_cell(std::string_view cell) {
  return StampReader().take_clock_time(cell) && cell.empty();
}

void split_row(std::string_view line, char separator, TableRow& cells) {
  cells.clear();
  const bool ends_with_empty_cell = separator != ' ' && line.ends_with(separator);
  while (!line.empty() && cells.size() < most_columns) {
    const std::string_view cell = take_cell(line, separator);
    if (separator == ' ' && !cells.empty() && continues_cell(cells.back(), cell))
      cells.back() = {cells.back().begin(), cell.end()};
    else
      cells.push_back(cell);
  }
  if (ends_with_empty_cell) cells.emplace_back();
}

void LogTable::choose_separator(const std::vector<LogLine>& lines) {
  TableRow cells;
  for (const char candidate : {'\t', ';', '|', ','}) {
    separator_ = candidate;
    const auto splits_well = [&](const LogLine& line) {
      split(line.text, cells);
      return cells.size() > 1 && std::ranges::any_of(cells, is_value_cell) &&
             std::ranges::none_of(cells, is_two_numbers);
    };
    if (std::ranges::count_if(lines, splits_well) * 3 >= std::ssize(lines)) return;
  }
  separator_ = ' ';
}

/// It is the line before the first row, if it is as wide. It may be a comment.
void LogTable::find_header(const std::vector<LogLine>& lines) {
  TableRow cells;
  const auto holds_values = [&](const LogLine& line) {
    split(line.text, cells);
    return !is_comment(line.text) && std::ranges::any_of(cells, is_value_cell);
  };
  const auto first = std::ranges::find_if(lines, [&](const LogLine& line) {
    return (holds_values(line) && (cells.size() + 1 >= width_) &&
            (separator_ != ' ' || cells.size() <= width_)) ||
           is_one_of(lowercase(line.text), {"nan", "na", "timeout", "lost", "null", "-", "*"});
  });
  if (first == lines.end()) return;
  first_line_ = first->number;
  if (first == lines.begin()) return;
  std::string_view header = std::prev(first)->text;
  const bool is_commented = take_text(header, "#");
  split(header, cells);
  if (width_ == 1 && !is_commented) cells = {without_spaces(cells.size() == 1 ? cells[0] : header)};
  if (cells.size() == width_ || (!is_commented && separator_ != ' ' && cells.size() > 1))
    names_ = cells;
  if (is_commented || separator_ == ' ' || cells.size() != width_) return;
  // Rows such as "a.example,timeout" hold no values either, and may come first.
  for (auto line = first - 1; line != lines.begin();) {
    split((--line)->text, cells);
    if (is_comment(line->text) || cells.size() != width_) return;
    if (std::ranges::count(cells, "") > 0) continue;
    names_ = cells;
    first_line_ = line->number + 1;
  }
}

std::optional<LogTable> LogTable::find(std::string_view text, bool has_several_columns) {
  std::vector<LogLine> lines;
  std::vector<LogLine> rows;
  for (LogLines all(text);
       const auto line = lines.size() < sampled_lines ? all.next() : std::nullopt;) {
    lines.push_back(*line);
    if (!is_comment(line->text) && has_digit(line->text)) rows.push_back(*line);
  }
  if (rows.empty()) return std::nullopt;
  LogTable table;
  table.text_ = text;
  table.choose_separator(rows);
  table.has_doubtful_commas_ =
      table.separator_ == ',' && !has_several_columns && has_decimal_commas(lines);
  if (table.has_doubtful_commas_) table.separator_ = ' ';

  std::vector<std::size_t> widths;
  TableRow cells;
  for (const LogLine& row : rows) {
    table.split(row.text, cells);
    if (std::ranges::any_of(cells, is_value_cell)) widths.push_back(cells.size());
  }
  if (widths.size() * 2 < rows.size()) return std::nullopt;
  std::ranges::sort(widths);
  table.width_ = widths[widths.size() * 3 / 4];
  table.find_header(lines);
  table.width_ = std::max(table.width_, table.names_.size());

  std::size_t regular = 0;
  for (const LogLine& line : lines) {
    table.split(line.text, cells);
    if (line.number < table.first_line_ || is_comment(line.text) || cells == table.names_) continue;
    const auto values = std::ranges::count_if(cells, is_value_cell);
    // Prose, too, has numbers between its spaces.
    if (table.separator_ != ' ' || !table.names_.empty() ? values > 0
                                                         : values * 2 >= std::ssize(cells))
      ++regular;
    if (!line.may_be_cut || table.first_rows_.size() < 2) table.first_rows_.push_back(cells);
  }
  if (regular == 0 || regular * 3 < table.first_rows_.size()) return std::nullopt;
  return table;
}

}  // namespace squall::sim
