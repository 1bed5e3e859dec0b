// Text in columns, as spreadsheets and scripts write it.
#pragma once

#include "squall/sim/fit/logs/log_text.hpp"

namespace squall::sim {

using TableRow = std::vector<std::string_view>;

/// Such as "12.5" or "12,5 ms".
struct CellNumber {
  double value;
  std::optional<Duration> unit;
};
/// The comma of "1,234" or the point of "1.234", which may part thousands. Otherwise 0.
char grouping_mark(std::string_view cell);
/// With no `decimal_mark`, a point and a comma are both that.
std::optional<CellNumber> number_in_cell(std::string_view cell, char decimal_mark = 0);
bool is_clock_cell(std::string_view cell);
void split_row(std::string_view line, char separator, TableRow& cells);

/// A table's layout, found from its first rows.
class LogTable {
 public:
  /// Nothing unless most of the first lines hold numbers. `has_several_columns` settles "12,5".
  static std::optional<LogTable> find(std::string_view text, bool has_several_columns);

  /// Empty if it has no header.
  [[nodiscard]] const TableRow& names() const { return names_; }
  [[nodiscard]] const std::vector<TableRow>& first_rows() const { return first_rows_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] char separator() const { return separator_; }
  /// Its lines could also be read as two columns of whole numbers.
  [[nodiscard]] bool has_doubtful_commas() const { return has_doubtful_commas_; }

  /// Calls `visit(cells, line)` for each row. A header that comes again is a row with no cells.
  void each_row(auto visit) const {
    TableRow cells;
    LogLines lines(text_);
    while (const auto line = lines.next()) {
      if (line->number < first_line_ || is_comment(line->text)) continue;
      split(line->text, cells);
      if (cells == names_) cells.clear();
      visit(cells, *line);
    }
  }

 private:
  static bool is_comment(std::string_view line) {
    return line.starts_with('#') && !is_one_of(line.substr(0, 4), {"#N/A", "#DIV", "#VAL", "#NUM"});
  }
  void split(std::string_view line, TableRow& cells) const { split_row(line, separator_, cells); }
  void choose_separator(const std::vector<LogLine>& lines);
  void find_header(const std::vector<LogLine>& lines);

  std::string_view text_;
  char separator_ = ' ';
  bool has_doubtful_commas_ = false;
  std::size_t first_line_ = 0;
  std::size_t width_ = 0;
  TableRow names_;
  std::vector<TableRow> first_rows_;
};

}  // namespace squall::sim
